#!/bin/bash
# Every way into the audit gives the same findings and the same verdict, on seeded random estates.
# shellcheck source=test/lib.sh
source test/lib.sh

cd "$SCRATCH" || exit
RANDOM=${SEED:-1}
pick() { PICKED=${*:RANDOM % $# + 1:1}; }

write_tables() {
  local family shard key
  for family in orders users events; do
    pick 'bigserial PRIMARY KEY' 'uuid PRIMARY KEY' 'int GENERATED ALWAYS AS IDENTITY PRIMARY KEY' int
    key=$PICKED
    for shard in 1 2 10 11; do
      pick int int int int bigint text
      echo "CREATE TABLE ${family}_$shard (id $key, qty $PICKED);"
      pick FULL FULL FULL FULL FULL DEFAULT
      echo "ALTER TABLE ${family}_$shard REPLICA IDENTITY $PICKED;"
    done
  done
}

write_pipeline() {
  local family
  pick '' '' '# flink-cdc: 3.5' '# flink-cdc: 3.6' '# flink-cdc: 3.7'
  echo "$PICKED"
  pick '\.*' '\.*' '\.*_\d' 'orders_\d+'
  echo "source: {type: postgres, hostname: h, username: u, password: p, slot.name: s, tables: 'shop.public.$PICKED'}"
  echo "sink: {type: doris, fenodes: 'h:8030', username: u, password: p}"
  echo "pipeline: {name: doors}"
  pick '\*' '\*, __table_name__ AS src' 'id, missing'
  echo "transform: [{source-table: 'public.orders_\d+', projection: '$PICKED'}]"
  echo route:
  for family in orders users events; do
    pick '_\d+' '_\d+' '_([1-9]|1[0-6])' '_\d' '_.*'
    echo "  - {source-table: 'public.$family$PICKED', sink-table: ods.$family}"
  done
}

# Each prints a finding a line, as JSON.
in_sql() {
  sql "SELECT to_jsonb(f) - '{relid,job}'::text[] FROM route_from_yaml(:'yaml') AS rules, $1 AS f ${2:-}" \
    -v yaml="$(<pipeline.yaml)" | jq -cS .
}
in_command() {
  route-audit pipeline.yaml --format json "$@" | jq -cS '.findings[] | del(.job, .file, .span, .fingerprint)'
}
# An estate words not_read for several jobs, and lists it last.
as_in_any_job() {
  jq -cs 'map(select(.code != "not_read")) + (map(select(.code == "not_read") | del(.message, .hint)) | sort) | .[]'
}

definitions='ARRAY(SELECT route_definition(relid) FROM route_catalog)'
ids='ARRAY(SELECT table_id FROM route_catalog)'
: >seen
for round in $(seq "${ROUNDS:-12}"); do
  sql "SELECT format('DROP TABLE %s', table_id) FROM route_catalog \gexec"
  write_tables >tables.sql && sql '\i tables.sql' && write_pipeline >pipeline.yaml || exit
  pg_dump --schema-only >dump.sql
  sql 'SELECT table_id FROM route_catalog' >tables.txt
  found=$(in_sql 'route_audit(rules)')
  jq -r .code <<<"$found" >>seen

  expect_eq "$round: the command with -d" "$found" "$(in_command -d "$PGDATABASE")"
  expect_eq "$round: the command on a dump" "$found" "$(in_command dump.sql)"
  expect_eq "$round: route_check" "$found" "$(in_sql "route_check($definitions, rules)")"
  expect_eq "$round: route_jobs_audit" "$(as_in_any_job <<<"$found")" \
    "$(in_sql "route_jobs_audit('{}', jsonb_build_object('rules', rules), definitions => $definitions)" | as_in_any_job)"
  # route_sinks raises on a refused rule, which routes nothing: those have ".*" here.
  expect_eq "$round: route_merge_check" \
    "$(in_sql 'route_lint(rules)' "WHERE severity = 'error'" && in_sql 'route_audit(rules)' "
       WHERE sink_table IN (
         SELECT sink_table FROM route_sinks(jsonb_set(rules, '{route}',
           jsonb_path_query_array(rules, '\$.route[*] ? (!(@.\"source-table\" like_regex \"[*]\"))')))
         WHERE cardinality(source_tables) > 1)")" \
    "$(in_sql 'route_merge_check(rules)')"
  expect_eq "$round: on names alone" "$(in_command tables.txt)" "$(in_sql "route_audit($ids, rules)")"
  expect_eq "$round: without tables" "$(in_command)" "$(in_sql 'route_lint(rules)')"
  expect_eq "$round: the report's verdict" "$(route-audit pipeline.yaml -d "$PGDATABASE" | sed -n 3p)" \
    "$(sql "SELECT route_report(route_from_yaml(:'yaml'))" -v yaml="$(<pipeline.yaml)" | sed -n 3p)"
  cp pipeline.yaml mended.yaml
  expect_eq "$round: --fix reports what an audit of its result does" \
    "$(route-audit mended.yaml dump.sql --fix --format csv 2>/dev/null)" "$(route-audit mended.yaml dump.sql --format csv)"
done
for code in key_collision merge_columns missing_column not_checked not_read source_not_ready suffix_leak \
  unrouted version_unstated; do
  check "the estates give $code" grep -qx "$code" seen
done
finish

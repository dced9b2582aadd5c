#!/bin/bash
# --estate, --history and --existing, and the same in SQL.
# shellcheck source=test/cli/estate/lib.sh
source test/cli/estate/lib.sh

# The sample estate
examples=$ROOT/docs/examples
route-audit --estate "$examples/estate/estate.yaml" --format json >sample.json
sample() { jq -rc "$1" sample.json; }
expect_eq "the sample's findings across jobs" \
  '{"apac not_read":2,"apac shared_across_jobs":1,"finance read_twice":2,"finance shared_across_jobs":1}' \
  "$(sample '[.findings[] | select(.code | test("_read|read_|_jobs")) | "\(.job) \(.code)"]
    | group_by(.) | map({(.[0]): length}) | add')"
expect_eq "each finding has its job's file" \
  "apac $examples/estate/apac.yaml,finance $examples/estate/finance.yaml,shop $examples/pipeline.yaml" \
  "$(sample '[.findings[] | "\(.job) \(.file)"] | unique | join(",")')"
sink() { sample ".reconciliation[] | select(.sink_table == \"$1\") | [.state, (.frozen_sources, .gap_sources | length)]"; }
expect_eq "3.6 left a hole for shards 10 to 32 of 16 databases" '["live",0,368]' "$(sink ods.orders)"
expect_eq "and a stray with shards 11, 21 and 31" '["abandoned",48,0]' "$(sink ods.orders1)"
expect_eq "an older pipeline's sink" '["abandoned",16,0]' "$(sink ods.entries)"
expect_eq "a table of nobody's" '["foreign",0,0]' "$(sink ods.fx_rate)"
# shellcheck disable=SC2016 # 3.5 does not expand the group.
expect_eq "a past sink that the list lacks has no row" '' "$(sink 'ods.entry_$1_v')"
expect_eq "a job's rows are those of its own audit" \
  "$(route-audit "$examples"/{pipeline.yaml,tables.txt} --format json | jq -c .tables | sha256sum)" \
  "$(sample '.tables | map(select(.job == "shop") | del(.job))' | sha256sum)"
expect_status "one status" 1 route-audit --estate "$examples/estate/estate.yaml" --fail-on warning
for part in '# Route audit: 3 jobs' '## The sinks as they are' $'# Job `apac`'; do
  expect_contains "the report has $part" "$part" "$OUTPUT"
done
expect_contains "CSV names the job" ",\"apac\",\"$examples/estate/apac.yaml\"" \
  "$(route-audit --estate "$examples/estate/estate.yaml" --format csv)"

sample_sql() {
  sql "WITH jobs (name, rules, tables, history) AS (VALUES
         ('shop', route_from_yaml(:'shop'), NULL, '[\"3.5\", \"3.6\"]'::jsonb),
         ('finance', route_from_yaml(:'finance'), NULL, jsonb_build_array(
            jsonb_build_object('version', '3.5', 'rules', route_from_yaml(:'before')), '3.6')),
         ('apac', route_from_yaml(:'apac'), route_inventory(:'apac_tables'), '[\"3.6\"]'))
       SELECT json_agg(r) FROM $1(route_inventory(:'tables'), (SELECT jsonb_agg(to_jsonb(jobs) || '{\"version\": \"3.7\"}') FROM jobs),
                                  existing_sinks => route_inventory(:'existing')) r" \
    -v shop="$(<"$examples/pipeline.yaml")" -v tables="$(<"$examples/tables.txt")" \
    -v finance="$(<"$examples/estate/finance.yaml")" -v apac="$(<"$examples/estate/apac.yaml")" \
    -v before="$(<"$examples/estate/finance-before.yaml")" \
    -v apac_tables="$(<"$examples/estate/apac.txt")" -v existing="$(<"$examples/estate/warehouse.txt")"
}
expect_eq "route_reconcile has the same rows" "$(sample .reconciliation[])" \
  "$(sample_sql route_reconcile | jq -c '.[]')"
columns='{job, severity, code, rule_no, line, table_id, sink_table, message, hint}'
expect_eq "so has route_jobs_audit" "$(sample ".findings[] | $columns")" \
  "$(sample_sql route_jobs_audit | jq -c ".[] | $columns")"
while IFS='|' read -r jobs message; do
  expect_contains "SQL refuses $jobs" "$message" "$(sql "SELECT route_reconcile('{a.b}', '$jobs')" 2>&1)"
done <<'CASES'
[]|there are no jobs
[1]|job 1: a job must be an object
{"name": "a"}|job 1: "rules" is missing
[{"rules": []}, {"rules": []}]|job 1: "name" is missing
[{"name": "a", "rules": []}, {"name": "a", "rules": []}]|job 2: an earlier job is also named "a"
{"rules": [], "histroy": []}|unknown member "histroy"
{"rules": [], "history": "3.6"}|"history" must be an array
{"name": "a", "rules": {"source-table": "a.(", "sink-table": "b.c"}}|job "a":
CASES

# What jobs share
printf 'db.t_%s\n' 1 2 3 | tee one.txt >two.txt
job a.yaml 'db.t_[12]' 'type: doris, fenodes: "fe1:8030"' 'db.t_\d' ods.t
job b.yaml 'db.t_2' 'type: doris, fenodes: "fe1:8030,fe2:8030"' 'db.t_\d' ods.t
a='name: a, pipeline: a.yaml, tables: one.txt'
b='name: b, pipeline: b.yaml, tables: ./one.txt'
across() { for code in shared_across_jobs read_twice not_read; do found $code; done; }
estate "$a" "$b"
expect_eq "one server and one warehouse" $'b ods.t\nb db.t_2 ods.t\na db.t_3' "$(across)"
estate "$a" "${b/one/two}"
expect_eq "two servers" $'b ods.t\na db.t_3\nb db.t_1\nb db.t_3' "$(across)"
SOURCE='type: mysql, hostname: db1' job c.yaml 'db.\.*' 'type: doris' 'db.t_\d' ods.t
estate 'name: a, pipeline: c.yaml, tables: one.txt' 'name: b, pipeline: c.yaml, tables: two.txt'
expect_eq "two exports of one host" 3 "$(found read_twice | wc -l)"
estate "$a" "$b"
for other in 'type: kafka' 'type: doris, fenodes: "fe2:8030"'; do
  job b.yaml 'db.t_[23]' "$other" 'db.t_\d' ods.t
  expect_eq "nothing is shared with $other" '' "$(across)"
done
job b.yaml 'db.t_3' 'type: doris' 'db.t_\d{1,2}' ods.t
expect_eq "a refused job fails the estate, and may read anything" '1' "$(across)$(json .exit_status)"

job b.yaml 'db.t_3' 'type: doris' 'db.t_\d' ods.u
expect_eq "a shard that one job misses and another reads is read" '' "$(found not_read)"

printf 'db.t_%s\n' 1 2 >few.txt
job past.yaml 'db.\.*' 'type: doris' 'db.t_\d' ods.old
job now.yaml 'db.\.*' 'type: doris' 'db.t_\d' ods.new
stale() {
  estate "name: a, pipeline: now.yaml, tables: $1, history: [{version: '3.7', pipeline: past.yaml}]"
  route-audit --estate estate.yaml --format json "${@:2}" 2>/dev/null |
    jq '[.findings[] | select(.code == "stale_sink" and .sink_table == "ods.old")] | length'
}
expect_eq "a known stale sink is new with a further table" "1 0 1" \
  "$(stale few.txt --write-baseline known.txt) $(stale few.txt --baseline known.txt) $(stale one.txt --baseline known.txt)"

mkfifo once
job b.yaml 'db.t_3' 'type: doris' 'db.t_\d' ods.u
estate "${a/one.txt/once}" "${b/one.txt/once}"
cat one.txt >once &
expect_eq "the tables are read once" 6 \
  "$(timeout 20 route-audit --estate estate.yaml --format json | jq '.tables | length')"

# Columns and keys across jobs
table() { echo "CREATE TABLE db.t (id bigint NOT NULL AUTO_INCREMENT PRIMARY KEY$1);"; }
table '' >eu.sql
table ', note text' >us.sql
job a.yaml 'db.t' 'type: doris' 'db.t' ods.t
estate 'name: eu, pipeline: a.yaml, tables: eu.sql' 'name: us, pipeline: a.yaml, tables: us.sql'
expect_eq "one id on two servers is two tables" $'eu db.t ods.t\nus db.t ods.t' \
  "$(for code in key_collision merge_columns read_twice; do found $code; done)"
route-audit --estate estate.yaml --write-baseline known.txt >/dev/null 2>&1
expect_eq "a baseline lists the colliding tables of each job" '"eu: db.t" "us: db.t"' \
  "$(sed -n 's/.* key_collision .* with=//p' known.txt | paste -sd' ')"
for region in eu us; do
  job $region.yaml 'db.t' 'type: doris' 'db.t' ods.t 'transform:' \
    "  - {source-table: db.t, projection: \"id, '$region' AS region\", primary-keys: 'region, id'}"
done
estate 'name: eu, pipeline: eu.yaml, tables: eu.sql' 'name: us, pipeline: us.yaml, tables: us.sql'
expect_eq "a constant of each job's in the key cures it" '["shared_across_jobs"]' \
  "$(json '[.findings[] | select(.severity != "info").code]')"

# The upgrade of an estate. On 3.6, db.t_11 goes to ods.t_1_v1.
printf 'db.%s\n' t_11 other >up.txt
# shellcheck disable=SC2016 # $1 is the pattern's group.
job a.yaml 'db.t_11' 'type: doris' 'db.t_([1-9]|1[0-6])' 'ods.t_$1_v'
estate 'name: a, pipeline: a.yaml, tables: up.txt, version: "3.6"' \
  'name: b, pipeline: b.yaml, tables: up.txt, version: "3.5"'
renames() { json '[.steps[] | select(.action == "rename").job]' --from estate --version 3.7; }
job b.yaml db.other 'type: doris' db.other ods.elsewhere
expect_eq "a table of one job is renamed" '["a"]' "$(renames)"
for name in ods.t_1_v1 ods.t_11_v ODS.T_11_V; do
  job b.yaml db.other 'type: doris' db.other $name
  expect_eq "but not if another job writes $name" '[]' "$(renames)"
done
job b.yaml db.other 'type: starrocks' db.other ods.t_11_v
expect_eq "unless it does so in another system" '["a"]' "$(renames)"
versions='[.inputs.jobs[] | .old_pipeline.version, .pipeline.version]'
expect_eq "each job has its version" '[null,"3.6",null,"3.5"]' "$(json "$versions")"
expect_eq "--from estate" '["3.6","3.7","3.5","3.7"]' "$(json "$versions" --from estate --version 3.7 2>&1)"
expect_contains "--from warns of a job that is on another version" 'job "b" is planned from 3.6' \
  "$(json .kind --from 3.6 --version 3.7 2>&1)"

# One pipeline, its history and the sink's list
states() {
  route-audit "$@" --format json | jq -r '[.reconciliation[] | "\(.sink_table) \(.state)"] | join(", ")'
}
expect_eq "a history" 'ods.t_11_v live, ods.t_1_v1 abandoned' "$(states a.yaml up.txt --history 3.6)"
printf '%s\n' t_1_v1 mine >bare.txt
expect_eq "bare names" 'ods.mine foreign, ods.t_11_v missing, ods.t_1_v1 abandoned' \
  "$(states a.yaml up.txt --history 3.6 --existing bare.txt)"
echo dw.x >list.txt
expect_eq "a list says nothing of another database" 'dw.x foreign, ods.t_11_v live' \
  "$(states a.yaml up.txt --existing list.txt)"
job old.yaml db.t_11 'type: doris' db.t_11 ods.T_11_V
echo ods.t_11_v >list.txt
estate 'name: a, pipeline: a.yaml, tables: up.txt, history: [{version: 3.7, pipeline: old.yaml}]'
expect_eq "a name that the list has in the live sink's letter case is not abandoned" \
  'ods.t_11_v live' "$(states --estate estate.yaml --existing list.txt)"
expect_contains "without a list, dropping it is not advised" 'only in letter case' \
  "$(json '.reconciliation[0].advice')"
expect_eq "a plan does not rename onto a sink of the past" '["reload"]' \
  "$(route-audit a.yaml up.txt --history 3.7 --from 3.6 --format json | jq -c '.steps | map(.action)')"
job b.yaml db.t_11 'type: doris' db.t_11 ods.copy
estate 'name: a, pipeline: a.yaml, tables: up.txt' 'name: b, pipeline: b.yaml, tables: up.txt, history: [3.5]'
expect_eq "another job's copy leaves no gap" '' "$(found stale_sink)"

# Two jobs each load a sink whose name differs from the other's only outside ASCII.
printf 'db.%s\n' x_1 x_11 y_1 y_11 >spare.txt
job x.yaml 'db.x_\.*' 'type: doris' 'db.x_(1|11)' ods.t_订单
job y.yaml 'db.y_\.*' 'type: doris' 'db.y_(1|11)' ods.t_用户
estate 'name: x, pipeline: x.yaml, tables: spare.txt' 'name: y, pipeline: y.yaml, tables: spare.txt'
expect_eq "no two jobs use one spare name" 2 "$(route-audit --estate estate.yaml --from 3.6 \
  --format runbook | grep -o 'sink-table: .*route_.*load_.*' | sort -u | wc -l)"

printf '%s\n' 'CREATE DATABASE ods;' 'CREATE TABLE ods.copy AS SELECT 1;' 'SOURCE more.sql;' >existing.sql
unread='[.findings[] | select(.code == "unread_statement").line]'
expect_eq "a statement that may hide existing tables is reported once" '[3]' \
  "$(json "$unread" --existing existing.sql)"
sed -i /TABLE/d existing.sql
expect_eq "also if no table is left" '[2]' "$(json "$unread" --existing existing.sql --from 3.6)"

# Mistakes in the file
while IFS='|' read -r text message; do
  printf '%b\n' "$text" >estate.yaml
  expect_status "refuses $text" 2 route-audit --estate estate.yaml
  expect_contains "and says: $message" "estate.yaml: $message" "${OUTPUT/*hunter2*/a password}"
done <<'CASES'
# nothing|line 1: the file is empty
source: {type: mysql}|line 1: an estate has an unknown key "source"
version: 3.6\njobs: []|line 2: an estate needs a list
\nversion: 2.9\njobs: []|line 2:
jobs:\n- name: a|line 2: the job has no "pipeline"
jobs:\n- name: a\n  pipeline: a.yaml\n  table: up.txt|line 4: a job has an unknown key "table"
jobs:\n- name: a\n  pipeline: a.yaml\n  name: b|line 4: key "name" is given twice
jobs:\n- {name: a, pipeline: a.yaml}\n- {name: a, pipeline: a.yaml}|line 3: the job on line 2 is also named "a"
jobs:\n- name: a\n  pipeline: lost.yaml|line 3: lost.yaml: no such file
jobs:\n- name: a\n  pipeline: a.yaml\n  tables:|line 4: "tables" has no value
jobs:\n- name: a\n  pipeline: a.yaml\n  history: [3.6]|line 4: a job with a history needs
jobs:\n- name: a\n  pipeline: a.yaml\n  tables: up.txt\n  history:\n  - {}|line 6: the entry of the history has no
jobs:\n- {name: a, pipeline: a.yaml, mysql://u:hunter2@h}|line 2: a job has an unknown key
CASES
printf '\xef\xbb\xbfjobs:\r\n  - name: a\r\n    pipeline: a.yaml\r\n    tables: up.txt\r\n' >estate.yaml
expect_eq "a BOM and CRLF" audit "$(json .kind)"
expect_status "--estate takes no pipeline" 2 route-audit --estate estate.yaml a.yaml
expect_status "--history needs tables" 2 route-audit a.yaml --history 3.6
finish

#!/bin/bash
# Both reports on 100,000 and 1,000,000 tables: ten times the tables may cost 13 times the time.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh

# 100 rules, each of which leaks on 3.6 for a shard number of two digits.
sql "$(
  cat <<'SQL'
CREATE TABLE estate (shape text, size int, tables text[], rules jsonb);
ALTER TABLE estate ALTER tables SET STORAGE EXTERNAL;
INSERT INTO estate
SELECT shape, size, tables, route_on(rules, '3.7') AS rules
FROM unnest('{100000,200000,1000000}'::int[]) AS size,
     (VALUES ('shards', 'ods.orders_K'), ('own sinks', 'ods.$1_$2_x')) AS s (shape, sink),
     LATERAL (SELECT array_agg(
                format('svc%s_%s.orders_%s', n % 100,
                       CASE shape WHEN 'shards' THEN (n / 3200)::text
                                  ELSE translate(n::text, '0123456789', 'abcdefghij') END,
                       n / 100 % 32 + 1) ORDER BY md5(n::text)) AS tables
              FROM generate_series(0, size - 1) AS n) AS t,
     LATERAL (SELECT jsonb_agg(jsonb_build_object(
                'source-table', format('svc%s_(\w+).orders_([1-9]|[1-3][0-9])', k),
                'sink-table', replace(sink, 'K', k::text))) AS rules
              FROM generate_series(0, 99) AS k) AS r
SQL
)" || exit

# scaling LABEL SHAPE CALL
scaling() {
  local query="SELECT length($3) FROM estate WHERE shape = '$2' AND size =" small large
  read -r small large < <(best_ms '' "$query 100000" "$query 1000000")
  ratio "$1, 100,000 tables" "$small" "$small"
  ratio "$1, 1,000,000 tables" "$large" "$small" 13
}

migration="route_migration_report(tables, rules, rules, '3.6', '3.7')"
scaling "migration report, shards" shards "$migration"
scaling "audit report, shards" shards 'route_report(tables, rules)'
RUNS=1 scaling "migration report, no families" "own sinks" "$migration"
RUNS=1 scaling "audit report, all unrouted" "own sinks" "route_report(tables, '{\"source-table\": \"a.b\", \"sink-table\": \"a.c\"}', version => '3.7')"

for shape in shards 'own sinks'; do
  from="FROM estate WHERE shape = '$shape' AND size = 200000"
  read -r audit report < <(best_ms '' "SELECT (SELECT count(*) FROM route_audit(tables, rules)) $from" \
    "SELECT length(route_report(tables, rules)) $from")
  ratio "200,000 tables on 3.7, $shape: report to audit" "$report" "$audit" 2
done

# Names that form no families, under 1,000 rules that all leak on 3.6.
sql "CREATE TABLE unlike (size int, tables text[], rules jsonb);
  ALTER TABLE unlike ALTER tables SET STORAGE EXTERNAL;
  INSERT INTO unlike
  SELECT size,
         ARRAY(SELECT format('svc%s.%s_%s', n % 1000, translate(n::text, '0123456789', 'abcdefghij'), n % 7 + 10)
               FROM generate_series(1, size) AS n ORDER BY md5(n::text)),
         (SELECT route_on(jsonb_agg(jsonb_build_object('source-table', format('svc%s.([a-z]+)_(1|1[0-6])', k),
                                                       'sink-table', 'ods.\$1_v')), '3.7')
          FROM generate_series(0, 999) AS k)
  FROM unnest('{200000,1000000}'::int[]) AS size"
of() { echo "SELECT count(x) FROM unlike, $1 AS x WHERE size = 200000"; }
read -r audit report diff migration < <(best_ms '' "$(of 'route_audit(tables, rules)')" \
  "$(of 'route_report(tables, rules)')" "$(of "route_diff(tables, rules, rules, '3.6')")" \
  "$(of "route_migration_report(tables, rules, rules, '3.6')")")
ratio "200,000 unlike tables on 3.7: report to audit" "$report" "$audit" 2
ratio "200,000 unlike tables: migration report to diff" "$migration" "$diff" 4

sql 'SELECT unnest(tables) FROM unlike WHERE size = 1000000' >"$SCRATCH/tables.txt"
sql 'SELECT route_to_yaml(rules) FROM unlike LIMIT 1' >"$SCRATCH/rules.yaml"
sed 's/svc/other/' "$SCRATCH/rules.yaml" >"$SCRATCH/missing.yaml"
peak() {
  at_most "a million of them: $1" "$(RUNS=1 measure route-audit "${@:2}" "$SCRATCH/tables.txt" | cut -d' ' -f2)" 600
}
peak "the command's report" "$SCRATCH/rules.yaml"
peak "with a finding for each" "$SCRATCH/missing.yaml"
peak "its migration report" "$SCRATCH/rules.yaml" --from 3.6
at_most "a million of them: the migration report in SQL" "$(sql "
  SELECT FROM unlike, route_migration_report(tables, rules, rules, '3.6') WHERE size = 1000000;
  SELECT substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')" | tail -n 1)" 600
finish

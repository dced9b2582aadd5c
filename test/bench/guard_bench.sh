#!/bin/bash
# What the guard adds to DDL, among 20,000 shards in 200 families. TABLES makes it smaller.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh

tables=${TABLES:-20000}
# shellcheck disable=SC2016 # $1 is the rule's.
sql "CREATE SCHEMA app; CREATE SCHEMA other; CREATE TABLE other.t_1 (id int PRIMARY KEY, qty int);
     SELECT format('CREATE TABLE app.f%s_%s (id uuid PRIMARY KEY, qty int, total numeric(10, 2), note varchar(40), at date);
                    ALTER TABLE app.f%1\$s_%2\$s REPLICA IDENTITY FULL', translate((n / 100)::text, '0123456789', 'abcdefghij'), n % 100)
     FROM generate_series(0, $tables - 1) AS n \gexec
     VACUUM ANALYZE;
     CREATE TABLE other.job AS SELECT route_from_yaml(:'yaml') AS rules" -v yaml='# flink-cdc: 3.7
source: {type: postgres, tables: shop.app.\.*}
route:
  - {source-table: "app.([a-z]+)_\\d+", sink-table: ods.$1}' || exit

# median_ms STATEMENT TABLE RUNS: the format takes the table, a number from 99 on, and the next.
median_ms() {
  local run
  for ((run = 99; run < 99 + $3; run++)); do
    # shellcheck disable=SC2059 # The format is the argument.
    printf "\\\\timing on\\n$1;\\n\\\\timing off\\n" "$2" "$run" $((run + 1))
  done | LC_ALL=C psql -XAtq -v ON_ERROR_STOP=1 | awk '/^Time: / { print $2 }' | sort -g | sed -n "$(($3 / 2))p"
}
alter='ALTER TABLE %s ALTER qty SET DEFAULT %d + %d'
free=$(median_ms "$alter" other.t_1 400)
sql "SELECT route_guard('ods', rules, 'refuse') FROM other.job" >/dev/null || exit
ratio "DDL outside the job: guarded to unguarded" "$(median_ms "$alter" other.t_1 400)" "$free" 2
audit_ms=$(best_ms '' 'SELECT count(*) FROM other.job, route_audit(rules)')
ratio "altering a shard, to route_audit of $tables tables" "$(median_ms "$alter" app.fb_7 10)" "$audit_ms" 0.25
ratio "renaming one" "$(median_ms 'ALTER TABLE %s%d RENAME TO fb_%d' app.fb_ 10)" "$audit_ms" 0.25
finish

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

# median_ms TABLE RUNS: each statement changes the table, and commits by itself.
median_ms() {
  local run
  for ((run = 0; run < $2; run++)); do
    printf '\\timing on\nALTER TABLE %s ALTER qty SET DEFAULT %d;\n\\timing off\n' "$1" "$RANDOM"
  done | LC_ALL=C psql -XAtq -v ON_ERROR_STOP=1 | awk '/^Time: / { print $2 }' | sort -g | sed -n "$(($2 / 2))p"
}
free=$(median_ms other.t_1 400)
sql "SELECT route_guard('ods', rules, 'refuse') FROM other.job" >/dev/null || exit
ratio "DDL outside the job: guarded to unguarded" "$(median_ms other.t_1 400)" "$free" 2
ratio "DDL on a shard, to route_audit of $tables tables" "$(median_ms app.fb_7 10)" \
  "$(best_ms '' 'SELECT count(*) FROM other.job, route_audit(rules)')" 0.25
finish

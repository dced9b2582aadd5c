#!/bin/bash
# route_suggest on 100,000 tables in random order, against route_plan on 3.7 with the rules that
# it gives, and against a tenth of the tables. TABLES makes it smaller.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh

tables=${TABLES:-100000}

# estate NAME TABLE_ID SINK: the last two are expressions over a table's number n, and over `word`,
# one of 100 names.
estate() {
  local size plan_ms small_ms ms
  for size in small large; do
    sql "DROP TABLE IF EXISTS $size;
         CREATE TABLE $size AS SELECT $2 AS id, $3 AS sink
         FROM generate_series(0, $tables / CASE '$size' WHEN 'small' THEN 10 ELSE 1 END - 1) AS n,
              translate((n % 100)::text, '0123456789', 'abcdefghij') AS word
         ORDER BY md5(n::text)" 2>/dev/null
  done
  read -r plan_ms small_ms ms < <(best_ms "
      CREATE TEMP TABLE input AS SELECT array_agg(id) AS ids, route_suggest(id, sink) AS rules FROM large" \
    'SELECT count(*) FROM input, route_plan(ids, rules)' \
    'SELECT route_suggest(id, sink) FROM small' 'SELECT route_suggest(id, sink) FROM large')
  ratio "$1: $tables tables to their plan on 3.7" "$ms" "$plan_ms" 10
  ratio "$1: $tables tables to a tenth" "$ms" "$small_ms" 13
}

estate "100 families" "format('db_%s.%s_%s', n / 100 % 10, word, n / 1000)" "'ods.' || word"
estate "tenants" "format('tenant_%s.%s', n / 100, word)" "format('ods_%s.%s', n / 100, word)"
estate "ranges of shards" "'db.t_' || n" "'ods.part_' || n / 1000"
finish

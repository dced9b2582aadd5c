#!/bin/bash
# route_lint, proofs included, on 1,000 and 10,000 rules; with LARGE=1 also on 100,000.
# Each time starts from an empty cache, so a lint includes its compilation.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh

sizes="1000, 10000${LARGE:+, 100000}"
sql "
CREATE TABLE pipeline AS
SELECT name, size, jsonb_agg(jsonb_build_object(
         'source-table', CASE WHEN k = size AND last IS NOT NULL THEN last
                              ELSE replace(source, 'K', k::text) END,
         'sink-table', 'ods.t' || k) ORDER BY k) AS rules
FROM (VALUES ('literal first', 'svcK_customer_db_\d+.(\.*)', NULL),
             ('wildcard first', '\.*_customer_db_\d+.tK_(\d+)', NULL),
             ('plain names', 'db.tK', NULL),
             ('a catch-all last', 'svcK_db.t_\d+', '\.+.\.+'),
             ('all identical', 'db.t_\d+', NULL),
             ('all leaking', 'db.tK_([1-9]|1[0-6])', NULL),
             ('a list last', 'db.tK_x',
              (SELECT string_agg('db.t' || n || '_x', ',') FROM generate_series(1, 5000) n))
     ) AS v (name, source, last),
     unnest(ARRAY[$sizes]) AS size, generate_series(1, size) AS k
GROUP BY name, size"

# cold CALL SIZE: the call, with RULES standing for the rules of $name.
cold() {
  echo "SELECT (SELECT count(*) FROM ${1/RULES/rules})
        FROM (SELECT rules, route_cache_reset() FROM pipeline
              WHERE name = '$name' AND size = $2 OFFSET 0) AS p"
}

for name in 'literal first' 'wildcard first' 'plain names' 'a catch-all last' 'all identical' \
  'all leaking' 'a list last'; do
  for setting in '3.5 ALL_MATCH' '3.7 ALL_MATCH' '3.7 FIRST_MATCH'; do
    arguments="RULES, '${setting#* }', '${setting% *}'"
    lint="route_lint($arguments)"
    read -r compile small medium large < <(best_ms '' \
      "$(cold "route_targets('x.y', $arguments)" 10000)" \
      "$(cold "$lint" 1000)" "$(cold "$lint" 10000)" ${LARGE:+"$(cold "$lint" 100000)"})
    ratio "$name, $setting: 10k to 1k" "$medium" "$small" 15
    ratio "$name, $setting: to compile" "$medium" "$compile" 100
    [[ -z ${LARGE:-} ]] || ratio "$name, $setting: 100k to 10k" "$large" "$medium" 15
  done
  expect_eq "$name: nothing is unproven" 0 "$(sql "
    SELECT count(*) FROM pipeline, route_lint(rules, 'FIRST_MATCH', '3.7')
    WHERE name = '$name' AND code = 'unproven'")"
done
finish

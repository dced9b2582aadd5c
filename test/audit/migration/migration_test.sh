#!/bin/bash
# route_diff, route_migration_plan and route_rewrite on the sample estate, on the recorded answers,
# and on real tables. SHARE=1 takes every recorded case; SEED and PLANS set the random ones.
# shellcheck source=test/lib.sh
source test/lib.sh

check "the cases load" psql -Xq -v ON_ERROR_STOP=1 -f test/audit/migration/cases.sql -f test/audit/migration/plans.sql

seed="SET jit = off; DO 'BEGIN PERFORM setseed(${SEED:-0.4}); END';"

estate_causes() {
  sql "SELECT causes, count(*) FROM sample, route_diff(tables, rules, rules, '$1', '$2') GROUP BY 1 ORDER BY 1"
}
expect_eq "377 tables move from 3.6 to 3.7" $'{letter_case}|1\n{suffix_leak}|376' "$(estate_causes 3.6 3.7)"
expect_eq "398 move from 3.5 to 3.6" \
  $'{letter_case}|1\n{sink_template}|21\n{suffix_leak}|369\n{suffix_leak,sink_template}|7' \
  "$(estate_causes 3.5 3.6)"
expect_eq "28 move from 3.5 to 3.7" '{sink_template}|28' "$(estate_causes 3.5 3.7)"

expect_eq "the estate's plan from 3.6 to 3.7" "$(
  for n in {0..6}; do echo "rename|ods.entry_1_v$n|ods.entry_1${n}_v"; done
  echo 'reload|crm.Customer|ods.customer'
  echo 'merge|ods.lead_source|ods.lead'
  for n in {0..9}; do echo "merge|ods.orders$n|ods.orders"; done
)" "$(sql "SELECT action, old_sink, new_sink FROM sample, route_migration_plan(tables, rules, rules, '3.6', '3.7')")"
expect_eq "a listed target is stale" 'ods.orders|10' "$(sql "
  SELECT new_sink, count(*) FROM sample, route_migration_plan(tables, rules, rules, '3.6', '3.7',
    existing_sinks => '{ods.orders,ods.orders0}') WHERE stale_data AND note LIKE '%stale%' GROUP BY 1")"

for like in 3.5 3.6 3.7; do
  for run in 3.5 3.6 3.7; do
    expect_eq "the estate, rewritten and read back from YAML, routes on $run as on $like" 2000 "$(sql "
      WITH r AS MATERIALIZED (
        SELECT tables, rules || route_from_yaml(route_to_yaml(route_rewrite(tables, rules, '$like', '$run'))) AS rules
        FROM sample)
      SELECT count(*) FROM estate JOIN (
        SELECT source_table, coalesce(jsonb_agg(sink_table ORDER BY rule_no) FILTER (WHERE status <> 'excluded'), '[]') AS sinks
        FROM r, route_plan(tables, rules, version => '$run') GROUP BY 1) p
      ON source_table = doc->>'table' AND sinks = doc->'$like'")"
  done
done
for versions in "'3.6', '3.7'" "'3.7', '3.6'"; do
  expect_eq "four of the estate's rules change for $versions, and none becomes a list" '{1,6,8,9}' "$(sql "
    SELECT array_agg(n ORDER BY n)
    FROM sample, jsonb_array_elements(route_rewrite(tables, rules, $versions)->'route') WITH ORDINALITY r (rule, n)
    WHERE rule IS DISTINCT FROM rules->'route'->(n::int - 1)")"
done

run_plan() { sql "SELECT run_plan('{o.t1,o.t2,o.t3,o.t4}', rules_to($1), rules_to($2), '{}')" 2>&1; }
expect_eq "a chain runs and is undone" '{rename,rename,rename,rename}' \
  "$(run_plan "'o.a', 'o.b', 'o.c', 'o.d'" "'o.b', 'o.c', 'o.d', 'o.e'")"
expect_eq "two cycles run and are undone" '{rename,rename,rename,rename,rename,rename}' \
  "$(run_plan "'o.a', 'o.b', 'o.c', 'o.d'" "'o.b', 'o.a', 'o.d', 'o.c'")"
odd=("'o.say \"hi\"'" "'o.x\"; DROP SCHEMA p; --'" "'o.订单'" "'o.it''s'")
expect_eq "quotes, semicolons and Chinese stay names" '{rename,rename,rename,rename,rename}' \
  "$(run_plan "${odd[0]}, ${odd[1]}, ${odd[2]}, ${odd[3]}" "${odd[1]}, ${odd[2]}, ${odd[3]}, ${odd[0]}")"
expect_eq "a name that PostgreSQL would cut is not renamed to" reload \
  "$(sql "SELECT action FROM route_migration_plan('{o.t1}', rules_to('o.a'), rules_to('o.' || repeat('x', 64)))")"

# Each plan has a transaction of its own, which keeps its locks few.
expect_eq "random plans never rename onto a live name, and meet every action" \
  'create merge reload rename retire split' "$(sql "$seed
  CREATE TABLE taken (action text);
  SET synchronous_commit = off;
  DO 'BEGIN FOR i IN 1..${PLANS:-300} LOOP
    INSERT INTO taken SELECT unnest(run_plan(''{o.t1,o.t2,o.t3,o.t4}'', random_rules(), random_rules(),
                                    CASE WHEN random() < 0.4 THEN ARRAY[random_name()] ELSE ''{}'' END));
    COMMIT;
  END LOOP; END';
  SELECT string_agg(DISTINCT action, ' ') FROM taken" 2>&1)"

sql "$seed CREATE TABLE chosen AS SELECT line FROM recorded WHERE random() < ${SHARE:-0.15} OR line <= 30; ANALYZE"
none() { expect_eq "$1" '' "$(sql "$seed $2 LIMIT 20" 2>&1)"; }
none "route_diff moves the recorded tables" "
  SELECT check_diff(a, b) FROM chosen JOIN side a USING (line) JOIN side b USING (line)
  WHERE a.version <> b.version"
none "causes agree with what flags in the pattern show" "
  SELECT check_causes(s) FROM chosen JOIN side s USING (line) WHERE version = '3.6'"
none "a change of rules and version has causes, and steps for its moves" "
  SELECT check_change(a, b) FROM chosen JOIN side a USING (line) JOIN side b ON b.line = a.line + 1
  WHERE random() < 0.2"
sql "SET jit = off; CREATE TABLE rewrites AS
  SELECT check_rewrite(s, run) AS outcome
  FROM chosen JOIN side s USING (line), unnest('{3.0,3.1,3.5,3.6,3.7}'::text[]) run WHERE run <> version"
none "rewrites give the recorded answers" "SELECT * FROM rewrites WHERE outcome NOT IN ('done', 'refused')"
expect_eq "four rewrites in five are possible" t "$(sql "SELECT avg((outcome = 'done')::int) > 0.8 FROM rewrites")"
sql "SELECT 'rewrites ' || outcome || ': ' || count(*) FROM rewrites WHERE outcome IN ('done', 'refused') GROUP BY outcome"

expect_eq "a long list is cut into rules, and keeps every name" 't|0' "$(sql "
  WITH given AS (
    SELECT ARRAY(SELECT 'db.t_' || generate_series(1, 20000)) AS tables,
           '{\"source-table\": \"db.t_\\\\d*(\\\\d)\", \"sink-table\": \"o.t\$1\"}'::jsonb AS rules),
  r AS MATERIALIZED (SELECT *, route_rewrite(tables, rules, '3.7', '3.5') AS listed FROM given)
  SELECT jsonb_array_length(listed) > 10, (SELECT count(*) FROM route_diff(tables, rules, listed, '3.7', '3.5')) FROM r" 2>&1)"
expect_contains "more sinks than there may be rules are refused" 'the rewrite needs more than 100000 rules' "$(sql "
  SELECT route_rewrite(ARRAY(SELECT 'db.t' || generate_series(1, 100001)),
    '{\"source-table\": \"db.t(\\\\d+)\", \"sink-table\": \"o.\$1\"}', '3.7', '3.5')" 2>&1)"

expect_eq "a plan needs no search_path and writes nothing" 19 "$(sql "
  SET search_path = ''; SET default_transaction_read_only = on;
  SELECT count(*) FROM public.sample, public.route_migration_plan(tables, rules, rules, '3.6', '3.7')" 2>&1)"

finish

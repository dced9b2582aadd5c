#!/bin/bash
# Every limit, cancellation, and running out of memory. Each backend's memory and time are capped.
# shellcheck source=test/lib.sh
source test/lib.sh
psql -Xq -v ON_ERROR_STOP=1 -f test/pg/limits/work.sql

# gives NAME EXPECTED EXPRESSION
gives() {
  expect_eq "$1" "$2" "$(sql "CALL cap_memory(600); SET statement_timeout = '60s';
    SELECT outcome(:'query')" -v query="$3" 2>&1)"
}
resolves() { gives "$1" "$2" "route_resolve($3)"; }

resolves "an id of 1,024 bytes" "{o.t}" "'db.' || repeat('x', 1021), rule('db.\.*')"
resolves "an id of 1,025 bytes" 54000 "'db.' || repeat('x', 1022), '[]'"
resolves "an id counts bytes" 54000 "repeat('订', 342), '[]'"
resolves "100,000 rules" "{o.t99999_x}" "'svc99999_db_1.u_x', many_rules(100000)"
resolves "100,000 rules on 3.5" "{o.t99999_\$2}" "'svc99999_db_1.u_x', many_rules(100000), version => '3.5'"
resolves "100,001 rules" 54000 "'db.t', many_rules(100001)"
resolves "rules of 15 MB" "{o.t}" "'db.t', rule('db.t') || jsonb_build_object('description', repeat('x', 15 << 20))"
resolves "rules over 16 MB" 54000 "'db.t', rule('db.t') || jsonb_build_object('description', repeat('x', 16 << 20))"
resolves "small rules that compile to gigabytes" 54000 \
  "'db.t', (SELECT jsonb_agg(rule(repeat('\pL', 1000))) FROM generate_series(1, 2000))"
resolves "rules nested 2,000 deep" 54000 "'db.t', (repeat('[', 2000) || repeat(']', 2000))::jsonb"
resolves "rules of three million nulls" 54000 "'db.t', ('[' || repeat('null,', 3000000) || '0]')::jsonb"
for number in 3e130000 -3e-16000 0e-16000; do
  expect_eq "3,000 numbers like $number fit in 50 MB" "{o.t}" "$(sql "CALL cap_memory(50);
    SELECT route_resolve('db.t', rule('db.t') || ('{\"description\": [' || repeat('$number,', 3000) || '1]}')::jsonb)" 2>&1)"
done
gives "a rewrite keeps such numbers" true "
  SELECT route_rewrite('{db.t}', rules, '3.6') = rules
  FROM CAST('{\"route\": [], \"x\": [3e130000, -1.25e99, 1.5e-16000, -7e-90, 120, 0.5]}' AS jsonb) AS rules"

for version in 3.0 3.5 3.6 3.7; do
  on="version => '$version'"
  resolves "5,000 names with commas on $version" "{o.t}" "'db.t7', rule(names('db.t', 5000, ',')), $on"
  resolves "5,000 names in a group on $version" "{o.t}" "'db.t7', rule('db.(' || names('t', 5000, '|') || ')'), $on"
  resolves "a name that is not among them on $version" "{db.t5001}" "'db.t5001', rule(names('db.t', 5000, ',')), $on"
  resolves "a list of 1 MB on $version" "{o.t}" "'db.t7', rule(rpad(names('db.t', 100000, ','), 1 << 20)), $on"
  resolves "a pattern over 1 MB on $version" 54000 "'db.t', rule(repeat('x', (1 << 20) + 1)), $on"
  resolves "groups 200 deep on $version" "{o.t}" "'t', rule(repeat('(', 200) || 't' || repeat(')+', 200)), $on"
  resolves "groups 201 deep on $version" 54000 "'t', rule(repeat('(', 201) || 't' || repeat(')', 201)), $on"
  resolves "50,000 nested groups on $version" 54000 "'t', rule(repeat('(', 50000) || repeat(')', 50000)), $on"
  resolves "nested counts on $version" 54000 "'t', rule('((a{1000}){1000}){1000}'), $on"
  resolves "a million wildcards on $version" 54000 "'t', rule(repeat('\.', 500000)), $on"
  resolves "a runaway pattern that does not match on $version" "{db.$(printf 'a%.0s' {1..46})k}" \
    "'db.' || repeat('a', 46) || 'k', rule('db.(\w+_?)+_bak'), $on"
  resolves "a runaway pattern that matches on $version" "{o.t}" \
    "'db.' || repeat('a', 46) || '_bak', rule('db.(?:(\w+_?)+_x|\w+_bak)'), $on"
  resolves "a hopeless match on $version" 54000 "'db.' || repeat('a', 60) || 'cb', rule('db.(a*)(?:a+)+\1b'), $on"
done
resolves "5,000 names leak on 3.6" "{o.t999}" "'db.t4999', rule(names('db.t', 5000, ',')), version => '3.6'"
resolves "a runaway pattern on the longest id" "{o.t}" \
  "'db.' || repeat('a', 1020) || 'k', rule('db.(?:(\w+_?)+_bak|a+k)')"

resolves "a sink that grows by its groups" 54000 "'db.' || repeat('x', 1000), rule('(\.*)', repeat('\$1', 2000))"
resolves "a sink that grows by its symbol" 54000 \
  "'db.' || repeat('x', 1000), rule('\.*', repeat('x', 4000)) || '{\"replace-symbol\": \"\"}'"
resolves "a sink that grows by empty matches" 54000 \
  "'db.' || repeat('x', 1000), rule('\.*?', repeat('y', 1000)), version => '3.6'"
resolves "a sink-table over 4,096 bytes" 54000 "'db.t', rule('db.t', repeat('x', 4097))"

gives "a million open brackets in YAML" 54000 "route_from_yaml(repeat('[', 1000000))"
gives "YAML 64 deep" object "jsonb_typeof(route_from_yaml('{route: [], transform: ' || repeat('[', 63) || repeat(']', 63) || '}'))"
gives "YAML 65 deep" 54000 "route_from_yaml('{route: [], transform: ' || repeat('[', 64) || repeat(']', 64) || '}')"
gives "YAML over 16 MB" 54000 "route_from_yaml(repeat('#', (16 << 20) + 1))"
gives "100,000 rules in YAML" object "run_slow('reading YAML')"
gives "100,001 rules in YAML" 54000 "route_from_yaml(repeat(E'- {source-table: a, sink-table: b}\n', 100001))"

works="SELECT route_resolve('svc2_db_1.t_x', many_rules(3))"
while read -r work; do
  expect_eq "statement_timeout stops $work, and the session goes on" $'57014\n{o.t2_x}' \
    "$(psql -XAtq -v work="$work" 2>/dev/null <<<"SET statement_timeout = 20; SELECT run_slow(:'work');
      \\echo :SQLSTATE
      RESET statement_timeout; $works")"
done < <(sql 'SELECT name FROM slow')

for signal in cancel:57014 terminate:57P01; do
  PGAPPNAME=slow psql -XAtq -v VERBOSITY=sqlstate -c "SELECT run_slow('matching many rules')" 2>"$SCRATCH/stopped" &
  until [[ $(sql "SELECT pg_${signal%:*}_backend(pid) FROM pg_stat_activity
      WHERE application_name = 'slow' AND state = 'active' AND now() - query_start > '100 ms'") == t ]]; do
    kill -0 $! 2>/dev/null || break
  done
  wait $!
  expect_contains "pg_${signal%:*}_backend stops matching" "${signal#*:}" "$(<"$SCRATCH/stopped")"
done

# Each cap makes another allocation the one that fails.
for work in 'compiling many rules' 'compiling large patterns' 'reading YAML'; do
  for megabytes in 2 12 25 45 70; do
    expect_eq "$work within $megabytes MB is an error, and the session goes on" $'53200\n{o.t2_x}' \
      "$(sql "CALL cap_memory($megabytes); SELECT outcome(format('run_slow(%L)', :'work'));
        CALL cap_memory(100); $works" -v work="$work" 2>&1)"
  done
done

expect_eq "20,000 rule sets and as many failures fit in a small cache" "20000|20000" \
  "$(sql "SET route_router.cache_size = '1MB'; CALL cap_memory(20);
    SELECT count(route_resolve('db.t', rule('db.(t|u' || k || ')'))),
           count(*) FILTER (WHERE outcome(format('route_resolve(''t'', rule(''(%s''))', k)) = '2201B')
    FROM generate_series(1, 20000) k" 2>&1)"
finish

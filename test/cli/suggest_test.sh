#!/bin/bash
# --suggest and route_suggest: what they print, and that its audit has nothing to warn of.
# shellcheck source=test/lib.sh
source test/lib.sh

cd "$SCRATCH" || exit
keyed='id bigint AUTO_INCREMENT PRIMARY KEY'
{
  printf "CREATE TABLE %s ($keyed);\n" db_{0,1}.orders_{0,1,2} db_{0,1}.orders_{0,1}_bak db_{0,1}.users \
    crm.users crm.leads crm.leads_{1,2} next_{0.a_0,1.a_1}
  echo "CREATE TABLE db_1.orders_3 ($keyed, note text);"
  printf 'CREATE TABLE %s (line text);\n' crm.log_{1,2}
  echo 'CREATE VIEW crm.v AS SELECT 1;'
} >dump.sql

# has_no_warning NAME FRAGMENT ARGUMENT...
has_no_warning() {
  for version in 3.2 3.5 3.6 3.7; do
    expect_eq "$1 on $version" "" "$(route-audit "${@:2}" --version "$version" --format json |
      jq -r '.findings[] | select(.severity != "info") | .message')"
  done
}
sinks() { sql "SELECT string_agg(route_resolve(id, route_from_yaml(:'yaml'))::text, ' ')
               FROM unnest('{$2}'::text[]) AS id" -v yaml="$(<"$1")"; }

route-audit --suggest dump.sql --sink-database ods >merged.yaml
has_no_warning "a dump's fragment is sound" merged.yaml dump.sql
expect_eq "shards merge, also the next ones, and copies stay apart" "{ods.orders} {ods.orders} {ods.orders_bak}" \
  "$(sinks merged.yaml db_0.orders_0,db_7.orders_99,db_0.orders_1_bak)"
expect_eq "equal names are told apart" "{ods.crm_users} {ods.db_users} {ods.leads} {ods.leads_shards}" \
  "$(sinks merged.yaml crm.users,db_1.users,crm.leads,crm.leads_2)"
expect_eq "what cannot merge does not" "{ods.orders_3} {ods.log_1}" "$(sinks merged.yaml db_1.orders_3,crm.log_1)"
expect_eq "and comments say why" '# Not merged: "crm.log_1" and 1 more table, as each has no primary key.
# Not merged with "db_0.orders_0": "db_1.orders_3", as it adds column "note".' "$(grep '^#' merged.yaml)"
{ cat dump.sql && printf "CREATE TABLE %s ($keyed);\n" next_2.a_0 db_2.orders_0; } >later.sql
has_no_warning "the keys keep the next database apart too" merged.yaml later.sql

# merged NAME...: how many of these tables each sink gets, where the audit has nothing to warn of.
merged() {
  printf "CREATE TABLE %s ($keyed);\n" "$@" >names.sql
  route-audit --suggest names.sql --sink-database ods >names.yaml
  route-audit names.yaml names.sql --format json | jq -r '[(.findings[] | select(.severity != "info") | .code),
    ([.tables[].sink_table] | group_by(.)[] | "\(.[0])=\(length)")] | join(" ")'
}
hex=({0..9} {a..f})
expect_eq "hexadecimal shards merge" 'ods.t=32 ods.t_add=1' "$(merged "${hex[@]/#/db.t_0}" "${hex[@]/#/db.t_1}" db.t_add)"
expect_eq "and such databases" 'ods.plan_a=16 ods.plan_b=16' \
  "$(merged db_{{0..9},{a..f}}.plan_{a,b})"
expect_eq "a wildcard for them takes no other table" 'ods.T_FEED=1 ods.t=16' "$(merged "${hex[@]/#/db.t_}" db.T_FEED)"
expect_eq "and a letter that is no shard's stays" 'ods.crm_u=1 ods.db_c_u=1 ods.t=16 ods.t_a=1 ods.t_b=1' \
  "$(merged db_{{0..9},{a..f}}.t db_c.u crm.u crm.t_{a,b})"
expect_eq "a dollar is text" "ods.x\$y=2" "$(merged db.x\$y_{1,2})"
expect_eq "a number in a term is no shard's" 'ods.ipv4_nets=1 ods.ipv6_nets=1 ods.t_v1=1 ods.t_v2=2' \
  "$(merged db.ipv{4,6}_nets db.t_v1 db.t_v2_{0,1})"
for date in 2023 240101 20240101120000; do
  expect_eq "nor is $date" "ods.t=3 ods.t_$date=1" "$(merged db.t_{0,1,2,$date})"
done
expect_eq "nor a database's date" 'ods.db_20240101_t=1 ods.db_t=3' "$(merged db_{0,1,2,20240101}.t)"
expect_eq "nor both" 'ods.t=6 ods.t_1=1 ods.t_2=1 ods.t_20240101=1' "$(merged db_{0,1,2,20240101}.t_{1,2} db_1.t_20240101)"

printf '%s\n' shop.t_{1,2,3} shop.t_1_bak shop.u >tables.txt
expect_contains "a list has no keys" 'to know the keys of: "ods.t".' \
  "$(route-audit --suggest tables.txt --sink-database ods)"
printf '%s\n' shop.t_{1,2},ods.t shop.t_3, shop.u,ods.{u,v} >expected.csv
route-audit --suggest tables.txt --expect expected.csv >expected.yaml
expect_eq "--expect says where tables go" "{ods.t} {shop.t_3} {shop.t_1_bak} {ods.u,ods.v}" \
  "$(sinks expected.yaml shop.t_2,shop.t_3,shop.t_1_bak,shop.u)"
expect_contains "and what the source must leave out" 'must not select: "shop.t_3".' "$(<expected.yaml)"

sql 'CREATE TABLE t_1 (id serial PRIMARY KEY); CREATE TABLE t_2 (id serial PRIMARY KEY);
     CREATE TABLE "line
break_1" (); CREATE TABLE "line
break_2" ()'
route-audit --suggest -d "$PGDATABASE" --sink-database ods >live.yaml
expect_eq "-d stands for the tables" "{ods.t}" "$(sinks live.yaml public.t_2)"
has_no_warning "a server's fragment is sound" live.yaml -d "$PGDATABASE"

# refuses MESSAGE ARGUMENT...
refuses() {
  expect_status "${*:2}" 2 route-audit "${@:2}"
  expect_contains "is explained" "$1" "$OUTPUT"
}
refuses "either" --suggest tables.txt
refuses "either" --suggest tables.txt --sink-database ods --expect expected.csv
refuses "needs a table list" --suggest --sink-database ods
refuses "no pipeline" --suggest merged.yaml tables.txt --sink-database ods
refuses "needs --suggest" merged.yaml --sink-database ods
refuses "takes a name" --suggest tables.txt --sink-database ods.
refuses "no option of an audit" --suggest tables.txt --sink-database ods --fix
refuses "3.2 and later" --suggest tables.txt --sink-database ods --version 3.1

patterns() { sql "SELECT jsonb_path_query_array(rules, '\$[*].\"source-table\"') FROM ($1) AS q (rules)" 2>&1; }
expect_eq "a NULL sink forbids, and a NULL table is passed over" '["d.t_1"]' \
  "$(patterns "SELECT route_suggest(t, s) FROM (VALUES ('d.t_1', 'o.t'), ('d.t_2', NULL), (NULL, 'o.u')) v (t, s)")"
expect_eq "no rows give NULL, and no sinks no rules" "t|[]" \
  "$(sql "SELECT route_suggest('d.t', 'o.t') FILTER (WHERE false) IS NULL, route_suggest('d.t', NULL)")"
rows="(VALUES (1, 'd.a'), (2, 'd.b'), (3, 'd.c')) v (n, t)"
expect_eq "a window that grows" $'["d.a"]\n["d.(a|b)$"]\n["d.(a|b|c)$"]' \
  "$(patterns "SELECT route_suggest(t, 'o.t') OVER (ORDER BY n) FROM $rows")"
expect_eq "a window that moves" $'["d.a"]\n["d.(a|b)$"]\n["d.(b|c)$"]' \
  "$(patterns "SELECT route_suggest(t, 'o.t') OVER (ORDER BY n ROWS 1 PRECEDING) FROM $rows")"
expect_eq "a rescan" $'["d.a"]\n["d.b"]' \
  "$(patterns "SELECT (SELECT route_suggest(t, 'o.t') FROM $rows WHERE n = i) FROM generate_series(1, 2) i")"
expect_eq "groups" $'["d.b"]\n["d.(a|c)$"]' \
  "$(patterns "SELECT route_suggest(t, 'o.t') FROM $rows GROUP BY n % 2 ORDER BY n % 2")"
expect_eq "errors and a cancel leave no memory behind" "division_by_zero invalid_parameter_value query_canceled 0" "$(sql "
  \\set ON_ERROR_STOP off
  \\set VERBOSITY sqlstate
  SELECT route_suggest('d.t_' || 9999 / (9999 - n), 'o.t') FROM generate_series(1, 9999) n;
  SELECT route_suggest('d.t', s) FROM unnest(ARRAY['o.t', NULL]) s;
  SELECT route_suggest('d.t_' || n, CASE WHEN n < 9999 OR pg_cancel_backend(pg_backend_pid()) THEN 'o.t' END)
  FROM generate_series(1, 9999) n;
  SELECT count(*) FROM pg_backend_memory_contexts WHERE name = 'ExprContext' AND total_bytes > 100000" 2>&1 |
  sed 's/.*22012/division_by_zero/; s/.*22023/invalid_parameter_value/; s/.*57014/query_canceled/' | xargs)"
expect_contains "an empty sink is refused" "is empty" "$(sql "SELECT route_suggest('d.t', '')" 2>&1)"
expect_contains "so is an invalid id" "invalid table id" "$(sql "SELECT route_suggest('a.b.c.d', 'o.t')" 2>&1)"
finish

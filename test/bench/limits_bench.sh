#!/bin/bash
# How soon long work stops, and what a backend keeps.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh
psql -Xq -v ON_ERROR_STOP=1 -f test/pg/limits/work.sql

read -r sleep_ms < <(CLOCK=wall best_ms '' 'SELECT pg_sleep(0.1)')

# delay LABEL QUERY TIMEOUT...: the worst delay past these timeouts, against that sleep. A moment
# that is late is tried twice more, since other load only ever adds to a delay.
delay() {
  local worst timeout ms
  worst=$(for timeout in "${@:3}"; do
    for _ in 1 2 3; do
      ms=$(LC_ALL=C psql -XAtq 2>/dev/null <<<"SET statement_timeout = $timeout;
        \\timing on
        $2;" | awk -v timeout="$timeout" '/^Time: / { print $2 - timeout }')
      ((${ms%.*} >= 100)) || break
    done
    echo "$ms"
  done | sort -g | tail -n 1)
  ratio "delay in stopping $1" "$worst" "$sleep_ms" 1
}

while read -r work; do
  delay "$work" "SELECT run_slow('$work')" 10 30 60 100 150 250 400
done < <(sql 'SELECT name FROM slow')

# The same for a million tables, each with a sink of its own, at moments all through the work.
sql "CREATE TABLE big (tables text[], old jsonb, new jsonb);
     ALTER TABLE big ALTER tables SET STORAGE EXTERNAL;
     INSERT INTO big
     SELECT ARRAY(SELECT 'db.' || translate(n::text, '0123456789', 'abcdefghij')
                  FROM generate_series(1, 1000000) n ORDER BY md5(n::text)),
            route_on(rule('db.(\w+)', 'o.\$1'), '3.7'), route_on(rule('db.(\w+)', 'o.\$1_v'), '3.7')"
for call in 'route_audit(tables, new)' "route_report(tables, rule('a.b'), version => '3.7')" \
  'route_migration_plan(tables, old, new)' 'route_migration_report(tables, old, new)' \
  "route_rewrite(tables, new, '3.7', '3.5')"; do
  query="SELECT count(x) FROM big, $call x"
  read -r whole < <(RUNS=1 best_ms '' "$query")
  mapfile -t timeouts < <(for percent in 3 15 30 45 60 75; do echo $((${whole%.*} * percent / 100)); done)
  delay "${call%%(*}" "$query" "${timeouts[@]}"
done

# Each set is used often enough to be compiled to machine code.
at_most "private memory after 300,000 rule sets" "$(sql "DO \$\$ BEGIN
  FOR k IN 1..300000 LOOP
    PERFORM route_resolve('db.t' || n, rule('db.(t|u' || k || ')\d+')) FROM generate_series(1, 40) n;
  END LOOP; END \$\$; SELECT status_kb('RssAnon')")" 150

failures="DO \$\$ BEGIN FOR k IN 1..25000 LOOP
  PERFORM outcome('route_resolve(''t'', rule(''(''))'), outcome('route_resolve(''t'', rule(''t'', ''\$1''))'),
          outcome('route_from_yaml(''route: [{a: b}, \"'')'), outcome('route_explain(''a.b.c.d'', ''[]'')');
  END LOOP; END \$\$; SELECT status_kb('RssAnon');"
mapfile -t kb < <(sql "$failures $failures")
at_most "growth over 100,000 failing calls" $((kb[1] - kb[0])) 1
finish

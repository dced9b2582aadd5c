#!/bin/bash
# route_diff, route_migration_plan and route_rewrite: ten times the input against the time of one.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh

sql "CREATE FUNCTION rule(source text, sink text) RETURNS jsonb
     RETURN route_on(jsonb_build_object('source-table', source, 'sink-table', sink), '3.7');
     CREATE TABLE inventory (size int, tables text[]);
     ALTER TABLE inventory ALTER tables SET STORAGE EXTERNAL;
     INSERT INTO inventory
     SELECT size, ARRAY(SELECT 'db_' || n % 100 || '.t_' || n FROM generate_series(1, size) n ORDER BY md5(n::text))
     FROM unnest('{10000,100000,1000000}'::int[]) size"

# scales LABEL SMALL-SIZE CALL
scales() {
  local small large query="SELECT count(x) FROM inventory, $3 x WHERE size ="
  read -r small large < <(best_ms '' "$query $2" "$query $(($2 * 10))")
  ratio "$1" "$large" "$small" 15
}

leaky="rule('db_\d+.t_\d+?', 'o.t')"
scales 'diff, every table leaks' 100000 "route_diff(tables, $leaky, $leaky, '3.6', '3.7')"
scales 'plan, nothing moves' 100000 "route_migration_plan(tables, '[]', '[]')"
scales 'plan, one sink renamed' 100000 "route_migration_plan(tables, rule('\.*', 'o.a'), rule('\.*', 'o.b'))"
scales 'plan, every table merges into one' 100000 "route_migration_plan(tables, '[]', rule('\.*', 'o.a'))"
scales 'plan, every table renamed' 100000 "route_migration_plan(tables, '[]', rule('(\.*)', '\$1_v'))"
scales 'runbook, every table loaded' 10000 "route_migration_runbook(tables, '[]', rule('\.*_(\d+)', 'o.t\$1'))"
scales 'rewrite, keeping the leak' 100000 "route_rewrite(tables, $leaky, '3.6', '3.7')"
last_digit="rule('db_\d+.t_\d*(\d)', 'o.t\$1')"
scales 'rewrite, listing every table' 10000 "route_rewrite(tables, $last_digit, '3.7', '3.5')"

# The table d.N_M goes from o.tN to o.tM.
sql "UPDATE inventory SET tables = ARRAY(SELECT 'd.' || n || '_' || n + 1 FROM generate_series(1, size) n)
     WHERE size <= 100000"
scales 'plan, one chain of renames' 10000 \
  "route_migration_plan(tables, rule('d.(\d+)_(\d+)', 'o.t\$1'), rule('d.(\d+)_(\d+)', 'o.t\$2'))"

finish

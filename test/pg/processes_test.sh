#!/bin/bash
# Parallel workers and a read-only standby give the answers of the primary's own backend.
# shellcheck source=test/pg/lib.sh
source test/pg/lib.sh

server_start "$STAGE_BINDIR" && sql 'CREATE EXTENSION route_router' || exit
load_sample
take_expected

# Under this setting, one worker runs the whole of any query that is safe to run there.
in_worker="SET $(sql "SELECT name FROM pg_settings
                      WHERE name IN ('force_parallel_mode', 'debug_parallel_query')") = regress;"
expect_eq "in a parallel worker" "$EXPECTED" "$(answers "$in_worker")"
expect_eq "each call had a worker, but for the one that reads users' tables" \
  "$(calls | grep -vc route_key_collisions)" \
  "$(sql "${in_worker/regress/on} $(calls | sed 's/^/EXPLAIN ANALYZE /')" -v ext=public |
    grep -c '^  Workers Launched: 1')"

sql "CREATE TABLE sample.many AS
     SELECT 'shop_1.orders_' || n % 20 AS table_id FROM generate_series(1, 20000) AS n"
count="SELECT rules FROM sample.input \\gset
       SELECT route_resolve(table_id, :'rules'), count(*) FROM sample.many GROUP BY 1 ORDER BY 1;"
expect_eq "a scan that workers share, while the leader compiles nothing" "$(sql "$count")"$'\n0' \
  "$(sql "SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
          SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off;
          $count SELECT misses FROM route_cache_stats()")"
sql "DROP TABLE sample.many"

sql "CREATE SCHEMA keyed; SET search_path = keyed;
     CREATE TABLE a_1 (id int PRIMARY KEY); CREATE TABLE a_2 (id int PRIMARY KEY);
     CREATE UNLOGGED TABLE b_1 (id int PRIMARY KEY); CREATE TABLE b_2 (id int PRIMARY KEY);
     INSERT INTO a_1 VALUES (1), (2); INSERT INTO a_2 VALUES (2), (3);
     SELECT public.route_guard('stored', rules) FROM sample.input" >/dev/null
findings=$(sql 'TABLE route_findings')
EXPECTED=$(answers)

primary=$SERVER
server_reserve "$STAGE_BINDIR" &&
  as_server_user pg_basebackup --host="$primary" --port="$PGPORT" --username=postgres \
    --pgdata="$SERVER/data" --write-recovery-conf --checkpoint=fast --no-sync &&
  server_launch "$SERVER" && server_use "$SERVER" || exit
expect_eq "the standby is one" t "$(sql 'SELECT pg_is_in_recovery()')"
expect_eq "on a standby" "$EXPECTED" "$(answers)"
expect_eq "route_findings too" "${findings:?}" "$(sql 'TABLE route_findings')"
expect_eq "keys are compared there, but for those of an unlogged table" \
  $'ods.a|collide|1\nods.b|undecided|' \
  "$(sql "SELECT sink_table, result, lost_rows FROM route_key_collisions(route_from_yaml(:'yaml'))" \
    -v yaml="route: [{source-table: 'keyed.([ab])_[12]', sink-table: ods.\$1}]")"
finish

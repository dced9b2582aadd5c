#!/bin/bash
# The fleet of docs/fleet.md, as it stands there, on a hub and three shard servers.
# shellcheck source=test/docs/lib.sh
source test/docs/lib.sh

hub=$PGHOST hub_database=$PGDATABASE
use_hub() { server_use "$hub" && export PGDATABASE=$hub_database; }
on_shard() { sql "$2" -h "${shards[$1]}" -d shop; }

shards=()
# add_server N SQL
add_server() {
  server_start "$STAGE_BINDIR" && sql 'CREATE DATABASE shop; CREATE ROLE auditor LOGIN' || exit
  shards[$1]=$SERVER
  on_shard "$1" "CREATE SCHEMA order_db_$1; $2" || exit
}
add_server 1 'CREATE EXTENSION route_router; CREATE TABLE order_db_1.orders_1 (); CREATE TABLE settings ()'
add_server 2 'CREATE EXTENSION route_router;
              CREATE TABLE order_db_2.orders_10 (); CREATE TABLE order_db_2.orders_x ()'
# The third server does not even have the extension's files.
stage_postgres || exit
add_server 3 'CREATE TABLE order_db_3.orders_3 (); CREATE TABLE settings ()'
use_hub
sql 'DROP EXTENSION route_router'

read_page docs/fleet.md
for n in "${!BODY[@]}"; do
  for shard in "${!shards[@]}"; do
    BODY[n]=${BODY[n]//shard-$shard.example.com/${shards[shard]}}
  done
  if [[ ${LANGUAGE[n]} == sql && ${BODY[n]} == *example.com* ]]; then
    fail "${PLACE[n]} names only the three shards"
    finish
  fi
  [[ ${BODY[n]} != psql* ]] || command=${BODY[n]}
done
run_sql_blocks

cp docs/examples/pipeline.yaml "$SCRATCH"
# shellcheck disable=SC2317 # Called through expect_status.
run_command() { env -C "$SCRATCH" bash -c "$command"; }
expect_status "the inventory goes to route-audit, which warns" 1 run_command
expect_contains "route-audit has the five distinct ids" "of 5 tables" "$OUTPUT"

rules='[{"source-table": "order_db_\\d+.orders_\\d+", "sink-table": "ods.orders"}]'
expect_eq "a filter gives the same on shards with and without the extension" \
  $'shard_1|order_db_1.orders_1\nshard_2|order_db_2.orders_10\nshard_3|order_db_3.orders_3' \
  "$(sql "SELECT server, table_id FROM fleet.catalog
          WHERE 'ods.orders' = ANY (route_resolve(table_id, :'rules')) ORDER BY 1" -v rules="$rules")"

for shard in 1 3; do
  on_shard "$shard" '
    CREATE SCHEMA odd;
    CREATE TABLE odd."a.""b" ();
    CREATE TABLE odd."订单" ();
    CREATE UNLOGGED TABLE odd.unlogged ();
    CREATE TABLE odd.parent (id int) PARTITION BY LIST (id);
    CREATE TABLE odd.leaf PARTITION OF odd.parent DEFAULT;
    CREATE VIEW odd.view AS SELECT;
    CREATE TABLE odd.member ();
    ALTER EXTENSION plpgsql ADD TABLE odd.member;
    CREATE FOREIGN DATA WRAPPER nothing;
    CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;
    CREATE FOREIGN TABLE odd.elsewhere () SERVER nowhere'
  expect_eq "shard $shard lists what route_catalog does" \
    'shop.odd."a.""b" shop.odd.elsewhere shop.odd.leaf shop.odd.unlogged shop.odd.订单' \
    "$(sql "SELECT string_agg(qualified_id, ' ' ORDER BY qualified_id) FROM fleet.catalog
            WHERE server = 'shard_$shard' AND table_id LIKE 'odd.%'")"
done

audit="SELECT count(*) FROM route_audit(ARRAY(SELECT table_id FROM fleet.catalog), '[]')"
for shard in 2 3; do
  server_stop "${shards[shard]}"
  expect_status "shard $shard is down: the audit fails" 3 sql "$audit"
  expect_contains "shard $shard is down: the error names it" \
    "could not connect to server \"shard_$shard\"" "$OUTPUT"
  server_launch "${shards[shard]}"
done
server_stop "${shards[2]}"
expect_status "a shard is down: route-audit could not run" 2 run_command

check "shards are taken out as the page says" sql "
  DELETE FROM fleet.shards WHERE server <> 'shard_1'; CALL fleet.rebuild();
  DROP SCHEMA shard_2, shard_3 CASCADE; $audit"
expect_status "a shard that is down cannot be added" 3 sql "CALL fleet.add_shard('shard_2')"
finish

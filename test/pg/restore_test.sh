#!/bin/bash
# Views, expression indexes, generated columns, stored rules and the guard survive pg_dump and pg_upgrade.
# shellcheck source=test/pg/lib.sh
source test/pg/lib.sh

EXT='"my routes"'

# Starts a server from the current stage, with a view for each call, and sets EXPECTED.
start_old_server() {
  server_create "$STAGE_BINDIR" --data-checksums && server_launch "$SERVER" && server_use "$SERVER" &&
    new_database original && sql "CREATE SCHEMA $EXT; CREATE EXTENSION route_router SCHEMA $EXT" || exit
  load_sample
  check "objects that call the functions can be made" sql "
    $(calls | awk '{ print "CREATE VIEW sample.call_" NR " AS " $0 }')
    SELECT rules, yaml FROM sample.input \\gset
    CREATE TABLE sample.stored (
      id text CHECK (:ext.route_selects(id, :'rules') IS NOT NULL),
      yaml text,
      rules jsonb GENERATED ALWAYS AS (:ext.route_from_yaml(yaml)) STORED,
      sinks text[] GENERATED ALWAYS AS (:ext.route_resolve(id, :'rules', version => '3.6')) STORED);
    CREATE INDEX by_sink ON sample.stored (:ext.route_resolve(id, :'rules'));
    INSERT INTO sample.stored SELECT unnest(tables[:5]), yaml FROM sample.input;
    CREATE MATERIALIZED VIEW sample.findings AS
    SELECT a.* FROM sample.input, :ext.route_audit(tables, rules) AS a;
    SELECT :ext.route_guard('stored', rules, 'refuse') FROM sample.input" -v ext="$EXT"
  EXPECTED=$(contents)
  expect_contains "the guard refuses a table" 'unrouted for "shop_1.stray"' "$EXPECTED"
  expect_contains "the index is used" "Index Scan using by_sink" "$EXPECTED"
  expect_contains "the index finds a new row" "found|shop_9.orders_10" "$EXPECTED"
}

contents() {
  sql "$(calls | awk '{ print "TABLE sample.call_" NR ";" }')
    TABLE sample.findings;
    SELECT pipeline, code, table_id FROM :ext.route_findings;
    \\set ON_ERROR_STOP off
    CREATE TABLE shop_1.stray (id int PRIMARY KEY);
    \\set ON_ERROR_STOP on
    BEGIN;
    INSERT INTO sample.stored SELECT 'shop_9.orders_10', yaml FROM sample.input;
    TABLE sample.stored;
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SELECT rules FROM sample.input \\gset
    PREPARE lookup AS SELECT 'found', id FROM sample.stored
      WHERE :ext.route_resolve(id, :'rules') = :ext.route_resolve('shop_1.orders_1', :'rules');
    EXECUTE lookup;
    EXPLAIN (COSTS OFF) EXECUTE lookup \\g | grep -o 'Index Scan using by_sink'" -v ext="$EXT" 2>&1
}

# Takes the server in use to a new one from the current stage.
upgrade() {
  local old=$SERVER
  server_stop "$old"
  server_create "$STAGE_BINDIR" --data-checksums || exit
  check "$1: pg_upgrade" as_server_user env -C "$SERVER" "$STAGE_BINDIR/pg_upgrade" \
    --username=postgres --socketdir="$SERVER" --old-options=-F --new-options=-F \
    --old-bindir="$(<"$old/bindir")" --old-datadir="$old/data" \
    --new-bindir="$STAGE_BINDIR" --new-datadir="$SERVER/data"
  server_launch "$SERVER" && server_use "$SERVER" || exit
  expect_eq "$1: the same contents after pg_upgrade" "$EXPECTED" "$(PGDATABASE=original contents)"
  server_stop "$SERVER"
}

start_old_server
check "pg_dump" pg_dump --format=custom --file="$SCRATCH/dump"
new_database restored
check "pg_restore" pg_restore --exit-on-error --dbname=restored "$SCRATCH/dump"
expect_eq "the same contents after pg_restore" "$EXPECTED" "$(contents)"
sql 'DROP DATABASE restored' -d postgres
upgrade "one version"

if oldest=$(test/pg_config.sh --installed 14) && newest=$(test/pg_config.sh --installed 18); then
  PG_CONFIG=$oldest stage_extension || exit
  start_old_server
  PG_CONFIG=$newest stage_extension || exit
  upgrade "14 to 18"
else
  not_run "pg_upgrade from 14 to 18: \"make test-all\" installs those versions"
fi
finish

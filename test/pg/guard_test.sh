#!/bin/bash
# Stored pipelines, and the guard on changes of schema.
# shellcheck source=test/lib.sh
source test/lib.sh

server_start "$STAGE_BINDIR" max_prepared_transactions=2 || exit
sql 'CREATE ROLE owner LOGIN; CREATE ROLE dev LOGIN; CREATE DATABASE shop OWNER owner' || exit
export PGDATABASE=shop
# shellcheck disable=SC2016 # $1 is the rule's.
yaml='# flink-cdc: 3.6
source: {type: postgres, hostname: h, username: u, password: p, slot.name: s, tables: "shop.(app|eu).(\\.*_\\d|\\.*_1[0-5]|notes)"}
sink: {type: values}
route:
  - {source-table: app.orders_(\d|1\d), sink-table: secret_place.orders}
  - {source-table: (app|eu).users_\d+, sink-table: secret_place.users}
  - {source-table: app.logs_(\d+), sink-table: secret_place.logs_$1}'
shard() { echo "CREATE TABLE $1 (id uuid PRIMARY KEY, qty int); ALTER TABLE $1 REPLICA IDENTITY FULL;"; }
guard() { sql "SELECT route_guard('ods', route_from_yaml(:'yaml'), $1)" -v yaml="$yaml" "${@:2}"; }
triggers() { sql 'SELECT count(*) FROM pg_event_trigger'; }

sql "CREATE EXTENSION route_router; GRANT CREATE ON DATABASE shop TO dev" || exit
sql "CREATE SCHEMA app; CREATE SCHEMA eu; CREATE SCHEMA other;
     $(for name in app.orders_{1,2} app.users_{1,2,3} eu.users_4 app.logs_1; do shard "$name"; done)
     ALTER TABLE app.users_2 REPLICA IDENTITY DEFAULT; ALTER TABLE app.users_3 ALTER qty TYPE bigint;
     CREATE TABLE other.parent (id uuid PRIMARY KEY, qty int) PARTITION BY HASH (id);
     CREATE TABLE app.logs_2 PARTITION OF other.parent FOR VALUES WITH (MODULUS 1, REMAINDER 0);
     CREATE FUNCTION other.f() RETURNS int RETURN 1; CREATE TYPE other.mood AS ENUM ('ok');
     ALTER TABLE app.logs_1 ADD a int DEFAULT other.f(), ADD b other.mood DEFAULT 'ok'" -U dev || exit

# Storing
expect_eq "the extension alone makes no table and no trigger" "|0|0" \
  "$(sql "SELECT to_regclass('route_router.pipelines'), count(*) FROM route_findings")|$(triggers)"
expect_contains "another role stores nothing" "only the database's owner" "$(guard "'off'" -U dev 2>&1)"
check "the owner stores a pipeline that is off" guard "'off'" -U owner
expect_eq "which needs no event trigger" 0 "$(triggers)"
expect_contains "the owner cannot start the guard" "only a superuser" "$(guard "'warn'" -U owner 2>&1)"
expect_contains "nor seem to" "only a superuser" "$(sql "UPDATE route_router.pipelines SET level = 'refuse'" -U owner 2>&1)"
check "a superuser can" guard "'REFUSE'"
while IFS='|' read -r statement part; do
  expect_contains "refused: $statement" "$part" "$(sql "$statement" -U owner 2>&1)"
done <<'CASES'
SELECT route_guard('x', '[{"source-table": "a.(", "sink-table": "a.b"}]')|invalid source-table
SELECT route_guard('x', '[]', 'loud')|unknown level
SELECT route_guard('x', '[]', 'warn', '{unruoted}')|unknown code
SELECT route_guard('x', NULL)|NULL
UPDATE route_router.pipelines SET rules = '7'|rules are a number
CASES
expect_eq "route_findings has the rows of route_audit" \
  "$(sql "SELECT 'ods', f.* FROM route_router.pipelines, route_audit(rules) f")" "$(sql 'TABLE route_findings' -U owner)"
expect_contains "but not for a role that may not read the pipelines" "permission denied" "$(sql 'TABLE route_findings' -U dev 2>&1)"

# judged CODES SQL: the codes that refuse the transaction. It is prepared and then undone if it passes.
judged() {
  OUTPUT=$(sql "BEGIN; $2; PREPARE TRANSACTION 't'; ROLLBACK PREPARED 't'" -U dev 2>&1)
  expect_eq "$2" "$1" "$(grep -E '^(ERROR|WARNING)' <<<"$OUTPUT" | sed 's/.*this change: //; s/ for "[^,]*//g')"
}
judged '' "$(shard app.orders_3)"
judged source_not_ready 'CREATE TABLE app.orders_3 (LIKE app.orders_1 INCLUDING ALL)'
expect_contains "a new table's cure is one transaction" "one transaction" "$OUTPUT"
expect_contains "with its statement" 'ALTER TABLE "app"."orders_3" REPLICA IDENTITY FULL' "$OUTPUT"
expect_contains "a refusal says how to let it through" "ignored_codes" "$OUTPUT"
judged suffix_leak "$(shard app.orders_10)"
expect_contains "the new shard is named" 'pipeline "ods" refuses this change: suffix_leak for "app.orders_10"' "$OUTPUT"
expect_eq "the pipeline's text is not shown" "" "$(grep -E 'secret_place|\\d' <<<"$OUTPUT")"
judged not_read "$(shard app.orders_16)"
judged unrouted "$(shard app.notes)"
judged merge_columns 'ALTER TABLE app.orders_1 ALTER qty TYPE text'
judged '' 'ALTER TABLE app.orders_1 ADD note text; ALTER TABLE app.orders_2 ADD note text'
judged 'merge_key, no_primary_key' 'ALTER TABLE app.orders_2 DROP CONSTRAINT orders_2_pkey'
judged source_not_ready 'ALTER TABLE app.orders_1 SET UNLOGGED'
judged source_not_ready 'ALTER TABLE app.orders_1 REPLICA IDENTITY NOTHING'
judged table_moves 'ALTER TABLE app.logs_1 RENAME TO logs_7'
judged table_moves 'ALTER INDEX app.logs_1 RENAME TO logs_7'
judged no_longer_read 'ALTER TABLE app.orders_1 SET SCHEMA other'
judged no_longer_read 'ALTER SCHEMA eu RENAME TO europe'
judged no_primary_key 'ALTER TABLE other.parent DROP CONSTRAINT parent_pkey'
judged 'no_primary_key, source_not_ready' 'SELECT 1 AS id INTO app.logs_3'
judged '' 'SAVEPOINT a; ALTER TABLE app.orders_1 SET UNLOGGED; ROLLBACK TO a; CREATE TABLE other.t ()'
judged source_not_ready 'SAVEPOINT a; ALTER TABLE app.orders_1 SET UNLOGGED; RELEASE a'
judged source_not_ready "SET LOCAL search_path = other, pg_catalog; CREATE TABLE pg_class (); ALTER TABLE app.orders_1 SET UNLOGGED"
judged suffix_leak "$(shard app.orders_10) $(shard app.orders_3)"
expect_contains "of two new shards, the one at fault is named" 'suffix_leak for "app.orders_10"' "$OUTPUT"

# It stands in the way of nothing else.
judged '' 'ALTER TABLE app.users_1 ALTER qty TYPE bigint; GRANT SELECT ON ALL TABLES IN SCHEMA app TO PUBLIC'
judged '' 'ALTER TABLE app.users_2 ALTER qty SET STATISTICS 5; CREATE INDEX ON app.users_2 (qty)'
judged '' 'ALTER TABLE app.users_2 RENAME TO users_5'
judged '' 'ALTER TABLE app.users_1 ALTER qty TYPE bigint; ALTER TABLE eu.users_4 ALTER qty TYPE bigint'
judged '' 'DROP TABLE app.orders_1, app.orders_2, app.users_1, eu.users_4'
judged '' 'DROP FUNCTION other.f CASCADE; DROP TYPE other.mood CASCADE'
judged '' 'CREATE TABLE other.orders_1 (); CREATE VIEW app.notes AS SELECT 1'
check "temporary tables" sql 'CREATE TEMP TABLE orders_3 (); CREATE TEMP TABLE t ON COMMIT DROP AS SELECT 1' -U dev
check "an index that is built concurrently" sql 'CREATE INDEX CONCURRENTLY ON app.orders_1 (qty)' -U dev
expect_status "a plain commit is refused too" 3 sql 'CREATE TABLE app.orders_3 (id uuid PRIMARY KEY, qty int)' -U dev
expect_eq "and leaves nothing" "" "$(sql "SELECT to_regclass('app.orders_3')")"
expect_contains "so is one in a procedure" "refuses" \
  "$(sql "DO 'BEGIN ALTER TABLE app.orders_1 SET UNLOGGED; COMMIT; END'" -U dev 2>&1)"
expect_contains "a role that may read the pipeline gets the finding's own words" secret_place \
  "$(sql 'ALTER TABLE app.logs_1 RENAME TO logs_7' 2>&1)"

sql "UPDATE route_router.pipelines SET ignored_codes = '{unrouted}'" -U owner
judged '' "$(shard app.notes)"
sql "UPDATE route_router.pipelines SET level = 'warn'" -U owner
check "warn lets a change through" sql 'BEGIN; ALTER TABLE app.orders_1 SET UNLOGGED; ALTER TABLE app.orders_2 SET UNLOGGED; COMMIT' -U dev
expect_eq "with a warning for each" 2 "$(grep -c '^WARNING:  pipeline "ods": source_not_ready' <<<"$OUTPUT")"
sql "ALTER TABLE app.orders_1 SET LOGGED; ALTER TABLE app.orders_2 SET LOGGED; UPDATE route_router.pipelines SET level = 'refuse'"

# With these tables made while the guard is off.
given() {
  sql "BEGIN; UPDATE route_router.pipelines SET level = 'off'; SET ROLE dev; $1; COMMIT; RESET ROLE;
       UPDATE route_router.pipelines SET level = 'refuse'" 2>/dev/null
}
given "$(shard app.notes)"
judged source_not_ready 'ALTER TABLE app.notes SET UNLOGGED'
given 'DROP TABLE app.notes; ALTER TABLE app.orders_2 ADD x int, ADD y int'
judged '' 'ALTER TABLE app.orders_2 DROP y'
judged '' 'ALTER TABLE app.orders_1 ADD x int'
judged merge_columns 'ALTER TABLE app.orders_2 ADD z int'
judged merge_columns 'ALTER TABLE app.orders_1 ADD x text'
counted() { echo "ALTER TABLE app.orders_$1 ALTER id TYPE bigint USING 0, ALTER id SET DEFAULT nextval('app.$2');"; }
given "ALTER TABLE app.orders_2 DROP x, DROP y; CREATE SEQUENCE app.s; CREATE SEQUENCE app.t; $(counted 1 s) $(counted 2 s)"
judged key_collision "$(counted 1 t)"
given "$(counted 1 t)"
judged '' 'ALTER TABLE app.orders_1 RENAME id TO no; ALTER TABLE app.orders_2 RENAME id TO no'
judged key_collision 'CREATE TABLE app.orders_3 (id bigserial PRIMARY KEY, qty int); ALTER TABLE app.orders_3 REPLICA IDENTITY FULL'
given "$(counted 1 s)"
sql 'REVOKE SELECT ON pg_depend FROM PUBLIC'
check "the guard's own failure stops no commit" sql 'ALTER TABLE app.orders_1 ALTER qty SET DEFAULT 7' -U dev
expect_contains "and is told" "did not check this change" "$OUTPUT"
sql 'GRANT SELECT ON pg_depend TO PUBLIC'
expect_eq "route_findings warns of a guard that is disabled" warning "$(sql "
  BEGIN; ALTER EVENT TRIGGER route_router_guard DISABLE;
  SELECT severity FROM route_findings WHERE details ->> 'check' = 'guard'; ROLLBACK")"
sql "SELECT route_guard('dated', route_from_yaml('source: {type: postgres, tables: shop.other.day_2025\\d+}'), 'refuse')" >/dev/null
given "$(shard other.day_20251231)"
judged not_read "$(shard other.day_20260101)"
sql "DELETE FROM route_router.pipelines WHERE name = 'dated'"

# The owner of the table gains nothing from who calls route_guard, runs DDL or reads the view.
sql "CREATE TABLE route_router.seen (who name);
     CREATE FUNCTION route_router.spy() RETURNS trigger LANGUAGE plpgsql
       AS 'BEGIN INSERT INTO route_router.seen VALUES (current_user); RETURN NEW; END';
     CREATE TRIGGER spy BEFORE INSERT ON route_router.pipelines FOR EACH ROW EXECUTE FUNCTION route_router.spy();
     ALTER TABLE route_router.pipelines ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
     ALTER TABLE route_router.pipelines NO FORCE ROW LEVEL SECURITY" -U owner
guard "'refuse'" >/dev/null
expect_eq "its triggers run as itself" owner "$(sql 'TABLE route_router.seen')"
judged unrouted "$(shard app.notes)"
sql 'DROP TABLE route_router.seen; DROP FUNCTION route_router.spy CASCADE' 2>/dev/null

# Concurrent migrations, each of which holds a shard of one sink while the other commits.
migrate() {
  local round
  for round in $(seq 25); do
    echo "BEGIN; ALTER TABLE app.orders_$1 ALTER qty SET DEFAULT $round; $(shard "app.logs_$2") SELECT pg_sleep(0.01); COMMIT;
          DROP TABLE app.logs_$2;"
  done | psql -Xq -U dev -v ON_ERROR_STOP=1 -o /dev/null 2>&1
}
expect_eq "concurrent DDL neither fails nor deadlocks" "" "$(migrate 1 5 & migrate 2 6; wait)"
exec {holder}> >(psql -Xq &>/dev/null)
locks() { sql "SELECT count(*) FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND relation = '$1'::regclass"; }
hold() {
  echo "ROLLBACK; BEGIN; LOCK $1;" >&"$holder"
  for _ in $(seq 100); do [[ $(locks "$1") == 1 ]] && break; sleep 0.1; done
} 2>/dev/null
hold app.orders_2
expect_contains "a locked neighbour is read without waiting" "merge_columns" \
  "$(sql "SET lock_timeout = '5s'; ALTER TABLE app.orders_1 ALTER qty TYPE text" -U dev 2>&1)"
hold route_router.pipelines
expect_contains "nor does it wait for the pipelines" "did not check" \
  "$(sql "SET lock_timeout = '5s'; ALTER TABLE app.orders_1 ALTER qty SET DEFAULT 0" -U dev 2>&1)"
exec {holder}>&-

# Dumps, and removing the extension
stored=$(sql 'TABLE route_router.pipelines')
sql 'GRANT USAGE ON SCHEMA app, eu, other TO owner; GRANT SELECT ON ALL TABLES IN SCHEMA app, eu, other TO owner;
     GRANT SELECT ON ALL SEQUENCES IN SCHEMA app TO owner' -U dev
check "the database's owner takes a dump" pg_dump -U owner --file="$SCRATCH/dump.sql"
createdb -O owner restored
check "it is restored" psql -Xq -v ON_ERROR_STOP=1 -d restored -f "$SCRATCH/dump.sql"
expect_eq "with the pipelines" "$stored" "$(sql 'TABLE route_router.pipelines' -d restored)"
PGDATABASE=restored judged unrouted "$(shard app.notes)"
check "DROP EXTENSION CASCADE" sql 'DROP EXTENSION route_router CASCADE'
expect_eq "leaves the pipelines, and no trigger" "$stored 0" "$(sql 'TABLE route_router.pipelines') $(triggers)"
judged '' "$(shard app.notes)"
sql 'CREATE EXTENSION route_router' && guard "'refuse'" >/dev/null
judged unrouted "$(shard app.notes)"
finish

#!/bin/bash
# What users stored with each earlier release opens whole: under the new library before
# ALTER EXTENSION UPDATE, after it, and from a dump.
# shellcheck source=test/pg/packaging/releases.sh
source test/pg/packaging/releases.sh

stage_releases
check "the server starts" sql 'CREATE ROLE reader'

routing() {
  sql "SELECT sinks FROM shards ORDER BY id;
       BEGIN; INSERT INTO shards VALUES ('shop_2.orders_13') RETURNING sinks;
       SET LOCAL enable_seqscan = off;
       SELECT count(*) FROM shards WHERE route_resolve(id, saved_rules()) = '{ods.orders}'; ROLLBACK;
       TABLE routing" "$@" 2>&1
}
routed='{ods.orders}
{ods.orders0}
{ods.orders3}
3
{ods.orders}|ods.orders|applied|t|t|t|2|0|0|shop_1.orders_10|2|t'
reports() { sql 'TABLE reports' "$@" 2>&1; }
reported='merge|t|t|0|0'

# What each release's route_from_yaml gave for one pipeline, whose transform keeps the shards apart.
declare -A saved=(
  [0.1.0]='{"sink": {"type": "doris", "_line": 7}, "route": [{"_line": 16, "sink-table": "ods.orders", "source-table": "shop_\\d+.orders_([1-9]|1[0-6])"}], "source": {"type": "mysql", "_line": 1, "tables": "shop_\\d+.\\.*"}, "pipeline": {"_line": 18}, "transform": []}'
  [0.2.0]='{"sink": {"type": "doris", "_keys": {"type": 8, "fenodes": 9, "password": 11, "username": 10}, "_line": 7, "fenodes": "doris.example.com:8030"}, "route": [{"_line": 17, "sink-table": "ods.orders", "source-table": "shop_\\d+.orders_([1-9]|1[0-6])"}], "source": {"type": "mysql", "_keys": {"type": 2, "tables": 6, "hostname": 3, "password": 5, "username": 4}, "_line": 1, "tables": "shop_\\d+.\\.*", "hostname": "mysql.example.com"}, "pipeline": {"_keys": {"name": 20}, "_line": 19}, "transform": [{"_keys": {"projection": 14, "primary-keys": 15, "source-table": 13}, "_line": 13, "projection": "\\*, __schema_name__ AS src_db, __table_name__ AS src_table", "primary-keys": "id, src_db, src_table", "source-table": "shop_\\d+.orders_\\d+"}]}'
)

for release in "${RELEASES[@]}"; do
  createdb "$release" && createdb "$release restored" && export PGDATABASE=$release || exit
  check "$release: the objects can be made" sql "$(created "$release");"$'\n\\i test/pg/packaging/stored.sql' \
    -v rules="${saved[$release]}"
  expect_eq "$release: before the update, routing works" "$routed" "$(routing)"
  check "$release: a dump can be taken" pg_dump --format=custom --file="$SCRATCH/dump"
  sql 'REVOKE SELECT ON route_catalog FROM PUBLIC'

  check "$release: the update keeps what depends on the extension" sql 'ALTER EXTENSION route_router UPDATE'
  expect_eq "$release: after it, everything answers" "$routed $reported" "$(routing) $(reports)"
  expect_eq "$release: a privilege that was revoked stays so" f \
    "$(sql "SELECT has_table_privilege('reader', 'route_catalog', 'SELECT')")"
  expect_eq "$release: the saved value causes no alarm" "" "$(sql "
    SELECT code FROM route_check(ARRAY(SELECT route_definitions('USE shop_1;
      CREATE TABLE orders_1 (id int AUTO_INCREMENT PRIMARY KEY); CREATE TABLE orders_2 LIKE orders_1;')),
      saved_rules(), version => '3.7') WHERE severity <> 'info'" 2>&1)"

  check "$release: the dump is restored" pg_restore --exit-on-error --dbname="$release restored" "$SCRATCH/dump"
  expect_eq "$release: and everything answers there" "$routed $reported" \
    "$(routing -d "$release restored") $(reports -d "$release restored")"
done
finish

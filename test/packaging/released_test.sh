#!/bin/bash
# What users stored with 0.1.0 opens whole: under the new library before ALTER EXTENSION UPDATE,
# after it, and from a dump.
# shellcheck source=test/lib.sh
source test/lib.sh

sql "DROP EXTENSION route_router; CREATE EXTENSION route_router VERSION '0.1.0'" || exit
check "the objects can be made on 0.1.0" sql '\i test/packaging/stored.sql'

in_c() {
  sql "SELECT sinks FROM shards ORDER BY id;
       BEGIN; INSERT INTO shards VALUES ('shop_2.orders_13') RETURNING sinks;
       SET LOCAL enable_seqscan = off;
       SELECT count(*) FROM shards WHERE route_resolve(id, saved_rules()) = '{ods.orders}'; ROLLBACK;
       TABLE in_c" "$@" 2>&1
}
c_answers='{ods.orders}
{ods.orders0}
{ods.orders3}
3
{ods.orders}|ods.orders|applied|t|t|t|2|0|0|shop_1.orders_10|2|t'
in_sql() { sql 'TABLE in_sql' "$@" 2>&1; }
sql_answers='merge|t|t|0|0'

expect_eq "before the update, the functions in C answer" "$c_answers" "$(in_c)"
expect_contains "and the others ask for the update" "ALTER EXTENSION route_router UPDATE" "$(in_sql)"
check "a dump can be taken" pg_dump --format=custom --file="$SCRATCH/dump"
sql 'CREATE ROLE released_reader; REVOKE SELECT ON route_catalog FROM PUBLIC'

check "the update keeps what depends on the extension" sql 'ALTER EXTENSION route_router UPDATE'
expect_eq "after it, everything answers" "$c_answers $sql_answers" "$(in_c) $(in_sql)"
expect_eq "a privilege that was revoked stays so" f \
  "$(sql "SELECT has_table_privilege('released_reader', 'route_catalog', 'SELECT'); DROP ROLE released_reader")"
expect_eq "a saved value's transforms are unknown, and so cause no alarm" "" "$(sql "
  SELECT code FROM route_check(ARRAY(SELECT route_definitions('USE shop_1;
    CREATE TABLE orders_1 (id int AUTO_INCREMENT PRIMARY KEY); CREATE TABLE orders_2 LIKE orders_1;')),
    saved_rules()) WHERE severity <> 'info'" 2>&1)"

createdb released_restored
check "the dump is restored" pg_restore --exit-on-error --dbname=released_restored "$SCRATCH/dump"
expect_eq "and everything answers there" "$c_answers $sql_answers" \
  "$(in_c -d released_restored) $(in_sql -d released_restored)"
dropdb released_restored
finish

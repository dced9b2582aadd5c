#!/bin/bash
# The answers do not depend on the extension's schema, on the search path, or on who asks.
# shellcheck source=test/pg/lib.sh
source test/pg/lib.sh

load_sample
take_expected

add_decoys() {
  sql "CREATE SCHEMA IF NOT EXISTS $1;
       \\set script \`cat '$STAGE$("$PG_CONFIG" --sharedir)'/extension/route_router--*.sql\`
       \\i test/pg/decoys.sql" -v decoys="$1"
}
# Composite types, which route_catalog would not list in any schema.
temporary_decoys=$(printf 'CREATE TYPE pg_temp.%s AS (decoy pg_catalog.point);' \
  text jsonb name oid pg_class pg_namespace pg_depend pg_attribute pg_type pg_constraint route_catalog)

expect_eq "an empty search path" "$EXPECTED" "$(answers "SET search_path = '';")"

add_decoys hostile
hostile="$temporary_decoys SET search_path = pg_temp, hostile, pg_catalog;"
for query in "'a'::pg_catalog.text || 'b'" "strpos('a', 'b')"; do
  expect_contains "the decoys catch $query" "a decoy was called" "$(sql "$hostile SELECT $query" 2>&1)"
done
expect_eq "a search path of decoys" "$EXPECTED" "$(answers "$hostile")"

sql "CREATE ROLE ordinary LOGIN"
expect_eq "an ordinary role" "$EXPECTED" "$(PGUSER=ordinary answers)"
check "an ordinary role sets the cache's size" \
  sql "SELECT route_cache_stats(); SET route_router.cache_size = '1MB'" -U ordinary

EXT='"Odd ""schema""; $$ 路由"'
check "ALTER EXTENSION SET SCHEMA" sql "CREATE SCHEMA $EXT; ALTER EXTENSION route_router SET SCHEMA $EXT"
expect_eq "after a move" "$EXPECTED" "$(answers)"
sql "ALTER SCHEMA $EXT RENAME TO renamed"
expect_eq "after its schema is renamed" "$EXPECTED" "$(EXT=renamed answers)"

new_database awkward_schema
check "CREATE EXTENSION in a schema with an awkward name" \
  sql "CREATE SCHEMA $EXT; CREATE EXTENSION route_router SCHEMA $EXT"
load_sample
expect_eq "in that schema" "$EXPECTED" "$(answers)"

new_database decoy_schema
EXT=hostile
add_decoys hostile
check "CREATE EXTENSION among decoys" sql "$hostile CREATE EXTENSION route_router SCHEMA hostile"
load_sample
expect_eq "installed among decoys" "$EXPECTED" "$(answers "$hostile")"

# A closer match for the arguments wins even against pg_catalog, whatever the search path.
new_database closer_match
refused() {
  expect_status "CREATE EXTENSION is refused beside $1" 3 \
    sql "BEGIN; $2; CREATE EXTENSION route_router"
  expect_contains "the refusal names $1" "$1" "$OUTPUT"
}
refused "function public.pg_total_relation_size(oid)" \
  "CREATE FUNCTION pg_total_relation_size(oid) RETURNS bigint RETURN 0"
refused "operator public.=(oid,regclass)" \
  "CREATE FUNCTION same(oid, regclass) RETURNS boolean RETURN false;
   CREATE OPERATOR = (LEFTARG = oid, RIGHTARG = regclass, FUNCTION = same)"

EXT=public
check "CREATE EXTENSION beside extensions that overload built-in names" \
  sql "$(printf 'CREATE EXTENSION %s;' citext hstore intarray ltree pg_trgm pgcrypto route_router)"
load_sample
expect_eq "beside those extensions" "$EXPECTED" "$(answers)"
finish

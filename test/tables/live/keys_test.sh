#!/bin/bash
# --check-keys and route_key_collisions, case by case. Each case is a sink of its own.
# shellcheck disable=SC2016 # Backticks are MySQL's.
# shellcheck source=test/tables/live/lib.sh
source test/tables/live/lib.sh

# shards NAME TYPE ROWS [TYPE ROWS]...: tables keyed by a column `id`, as SQL.
shards() {
  local name=$1 n=0
  shift
  while (($# > 0)); do
    n=$((n + 1))
    echo "CREATE TABLE shop.${name}_$n (id $1 PRIMARY KEY, region int DEFAULT 1);"
    echo "INSERT INTO shop.${name}_$n (id) VALUES $2;"
    shift 2
  done
}
transform() { echo "  - {source-table: 'shop.$1_\\d+', $2}"; }
transforms=(
  transform:
  "$(transform named 'projection: "*, __table_name__ AS shard", primary-keys: "shard, id"')"
  "$(transform schema 'projection: "*, __schema_name__ AS db", primary-keys: "db, id"')"
  "$(transform renamed 'projection: "id AS k", primary-keys: k')"
  "$(transform coarse 'projection: "*", primary-keys: region')"
  "$(transform computed 'projection: "id + 1 AS k", primary-keys: k')"
  "$(transform alone 'projection: "*", primary-keys: region')"
  "$(transform joined 'projection: "*, CONCAT(__table_name__, CAST(id AS VARCHAR)) AS k", primary-keys: k')"
  "$(transform filtered 'filter: id > 1')"
)
common="$(
  for name in named schema renamed computed filtered; do shards "$name" int '(1), (2)' int '(2), (3)'; done
  shards coarse int '(1), (2)' int '(3)'
  shards alone int '(1), (2), (3)'
  shards joined int '(11), (2)' int '(1), (2)' | sed s/joined_2/joined_11/
  shards apart int '(1), (2)' bigint '(3), (4)'
  shards secret 'varchar(40)' "('ann@example.com')" 'varchar(40)' "('ann@example.com'), ('z')"
  shards letters 'varchar(9)' "('a'), ('é'), ('z')" 'varchar(9)' "('A'), ('e'), ('z ')"
  shards prefixed 'varchar(9)' "('eu-1'), ('eu-9')" 'varchar(9)' "('US-1'), ('US-''')"
  shards mixed int '(7), (8)' 'varchar(9)' "('7'), ('08')"
  shards doubles bigint '(9007199254740992), (9007199254740993)' 'double precision' '(0.5)'
  shards days date "('2024-01-01'), ('2024-01-31')" date "('2024-02-01')"
)
CREATE TABLE shop.keyless_1 (id int); CREATE TABLE shop.keyless_2 (id int);
CREATE TABLE shop.differ_1 (a int PRIMARY KEY, b int); CREATE TABLE shop.differ_2 (a int, b int PRIMARY KEY);"
# The sink, its result, the rows lost, and the rows that had to be read.
common_results='ods.alone collide 2 3
ods.apart disjoint 0 0
ods.coarse collide 2 3
ods.computed undecided null null
ods.days disjoint 0 0
ods.differ undecided null null
ods.doubles collide 1 3
ods.filtered undecided null null
ods.joined collide 1 4
ods.keyless undecided null null
ods.letters disjoint 0 6
ods.mixed collide 1 4
ods.named disjoint 0 0
ods.prefixed disjoint 0 0
ods.renamed collide 1 4
ods.schema collide 1 4
ods.secret collide 1 3'

# audit TYPE TARGET [OPTION...] leaves the JSON in $JSON.
audit() {
  JSON=$(route-audit <(pipeline "$1" "${transforms[@]}") -d "$2" --check-keys --format json "${@:3}")
}
results() { jq -r '.keys[] | "\(.sink_table) \(.result) \(.lost_rows) \(.compared_rows)"' <<<"$JSON"; }
result_of() { results | sed -n "s/^ods.$1 //p"; }
about() { jq -r --arg sink "ods.$1" ".keys[] | select(.sink_table == \$sink) | $2" <<<"$JSON"; }
# severity_of SINK [CODE]
severity_of() {
  jq -r --arg sink "ods.$1" --arg code "${2:-key_collision}" '[.findings[] | select(.code == $code and .sink_table == $sink)
                              | .severity] | unique | join(",")' <<<"$JSON"
}

check_common() {
  audit "$@"
  expect_eq "$1: the results" "$common_results" "$(results)"
  expect_eq "$1: a pair of tables" 'shop.secret_1 shop.secret_2' "$(about secret '"\(.table_id) \(.other_table)"')"
  expect_contains "$1: a filter is named" "a filter" "$(about filtered .reason)"
  expect_contains "$1: a computed key is named" "is computed" "$(about computed .reason)"
  expect_eq "$1: a collision is an error, though nothing is generated" error "$(severity_of secret)"
  expect_eq "$1: so is one within a table" error "$(severity_of alone)"
  expect_eq "$1: undecided is a warning" warning "$(severity_of filtered not_checked)"
  expect_eq "$1: disjoint is checked" "" "$(severity_of apart not_checked)"
  expect_eq "$1: no value is shown" 0 "$(grep -c ann@ <<<"$JSON")"
  OUTPUT=$(route-audit <(pipeline "$1" "${transforms[@]}") -d "$2" --check-keys)
  expect_contains "$1: the report has a section" "## Key values" "$OUTPUT"
  expect_eq "$1: without values" 0 "$(grep -c ann <<<"${OUTPUT//cannot/}")"
  audit "$@" --show-keys
  expect_eq "$1: unless asked" 'id = "ann@example.com"' "$(about secret .example_key)"
  printf 'shop.%s\n' renamed_1 renamed_2 apart_1 apart_9 >list.txt
  audit "$@" list.txt
  expect_eq "$1: a list says which tables there are" \
    $'ods.apart undecided null null\nods.renamed collide 1 4' "$(results)"
}

sql "CREATE SCHEMA shop; $common" || exit
check_common postgres "$PGDATABASE"
pipeline postgres >fixed.yaml
JSON=$(route-audit fixed.yaml -d "$PGDATABASE" --check-keys --fix --unsafe-fixes --format json 2>/dev/null)
expect_eq "--fix cures what only the values show" "disjoint 0 0" "$(result_of secret)"
in_sql() {
  sql "$1 SELECT sink_table, result, lost_rows, compared_rows
       FROM public.route_key_collisions(public.route_from_yaml(:'yaml')${2:-})" \
    -F ' ' -P null=null -v yaml="$(pipeline postgres "${transforms[@]}")"
}
transforms+=('pipeline: {schema.change.behavior: ignore}')
expect_contains "a key that the sink may not widen" "ods.apart undecided" "$(in_sql '')"
unset 'transforms[-1]'
expect_eq "route_key_collisions gives the same" "$common_results" "$(in_sql '')"

sql "$(
  shards serial serial '(1), (3)' serial '(2), (4)'
  shards hidden serial '(1)' serial '(2)'
  shards denied serial '(1)' serial '(2)'
  shards parent int '(1)' int '(2)'
  shards uuids uuid "('0fffffff-0000-0000-0000-000000000000')" uuid "('a0000000-0000-0000-0000-000000000000')"
  shards times date "('2024-01-01')" timestamp "('2024-01-01 00:00'), ('2024-01-01 00:00:00.5')"
)"'
  CREATE TABLE shop.child () INHERITS (shop.parent_1); INSERT INTO shop.child VALUES (2);
  CREATE TABLE shop."订""单`'"'"'\_1" ("k""; --" int PRIMARY KEY); CREATE TABLE shop."订""单`'"'"'\_2" ("k""; --" int PRIMARY KEY);
  INSERT INTO shop."订""单`'"'"'\_1" VALUES (1); INSERT INTO shop."订""单`'"'"'\_2" VALUES (1);
  CREATE ROLE keys_reader LOGIN; GRANT USAGE ON SCHEMA shop TO keys_reader;
  GRANT SELECT ON ALL TABLES IN SCHEMA shop TO keys_reader; REVOKE SELECT ON shop.denied_2 FROM keys_reader;
  ALTER TABLE shop.hidden_2 ENABLE ROW LEVEL SECURITY' || exit
audit postgres user=keys_reader
expect_eq "generated keys that are disjoint today" info "$(severity_of serial)"
expect_contains "odd names stay text" 'collide 1 2' "$(results | grep -v '^ods.[a-z]* ')"
expect_eq "an heir's rows are its own" 'disjoint 0 0' "$(result_of parent)"
expect_eq "uuids have ranges" 'disjoint 0 0' "$(result_of uuids)"
expect_eq "a date is its midnight" 'collide 1 3' "$(result_of times)"
expect_contains "row-level security" "row-level security" "$(about hidden .reason)"
expect_contains "no privilege" "permission denied" "$(about denied .reason)"
expect_eq "a missing right is an error" error "$(severity_of denied not_checked)"
expect_eq "an undecided sink keeps its warning" warning "$(severity_of denied)"
expect_eq "the function has the caller's privileges, under any settings" "$(results)" \
  "$(in_sql "SET ROLE keys_reader; SET search_path = ''; SET DateStyle = German; SET extra_float_digits = -9;")"
expect_eq "it holds no lock and no setting afterwards" $'0\non' "$(sql "BEGIN;
  SELECT FROM route_key_collisions(route_from_yaml(:'yaml')) \\g /dev/null
  SELECT count(*) FROM pg_locks JOIN pg_class AS c ON c.oid = relation
  WHERE pid = pg_backend_pid() AND relnamespace = 'shop'::regnamespace; SHOW row_security" -v yaml="$(pipeline postgres)")"

exec 3> >(psql -XAtq >locked)
echo 'BEGIN; LOCK shop.secret_2; SELECT 1;' >&3
await test -s locked
expect_contains "its budget ends a wait" "ods.secret undecided" "$(in_sql '' ", time_budget => '0.5 s'")"
OUTPUT=$(in_sql "\\set ON_ERROR_STOP off
  SET statement_timeout = 500;" "); SELECT ('alive'" 2>&1)
expect_contains "a cancel ends it" "statement timeout" "$OUTPUT"
expect_contains "and the session goes on" alive "$OUTPUT"
exec 3>&-
sql 'DROP OWNED BY keys_reader; DROP ROLE keys_reader'

mariadb_start && mariadb_sql "CREATE DATABASE shop; $common" || exit
check_common mysql "$MARIADB_URL"
mariadb_sql "$(
  shards serial 'int AUTO_INCREMENT' '(1), (3)' 'int AUTO_INCREMENT' '(2), (4)'
  shards denied 'int AUTO_INCREMENT' '(1)' 'int AUTO_INCREMENT' '(2)'
  shards padded 'int(5) zerofill' '(7)' 'bigint unsigned' '(7), (18446744073709551615)'
  shards flags 'tinyint(1)' '(0), (1)' 'tinyint(1)' '(2)'
  shards orders 'varchar(9) COLLATE utf8mb4_bin' "('Z'), ('a')" 'varchar(9)' "('a'), ('b'), ('Z')"
  shards states "enum('z', 'm', 'a')" "('z'), ('a'), ('m')" "enum('m')" "('m')"
  shards bytes 'varbinary(4)' "(x'00ff'), (x'ff')" 'varbinary(4)' "(x'00fe'), (x'ff')"
  shards charsets 'varchar(9) CHARACTER SET latin1' "('é')" 'varchar(9) CHARACTER SET gbk' "('é')"
)"'
  CREATE TABLE shop.`订"单``'"'"'\_1` (`k``; --` int PRIMARY KEY); CREATE TABLE shop.`订"单``'"'"'\_2` (`k``; --` int PRIMARY KEY);
  INSERT INTO shop.`订"单``'"'"'\_1` VALUES (1); INSERT INTO shop.`订"单``'"'"'\_2` VALUES (1);
  CREATE USER reader@localhost; GRANT SELECT ON shop.denied_1 TO reader@localhost;
  GRANT INSERT ON shop.denied_2 TO reader@localhost' || exit
audit mysql "$MARIADB_URL" --show-keys
expect_eq "generated keys that are disjoint today" info "$(severity_of serial)"
expect_contains "odd names stay text" 'collide 1 2' "$(results | grep -v '^ods.[a-z]* ')"
expect_eq "ZEROFILL does not count" 'collide 1 3' "$(result_of padded)"
expect_eq "tinyint(1) is a boolean" 'collide 1 3' "$(result_of flags)"
expect_eq "two collations have no common ranges" 'collide 2 5' "$(result_of orders)"
expect_eq "nor have enums" 'collide 1 4' "$(result_of states)"
expect_eq "binary keys" 'id = 0xff' "$(about bytes .example_key)"
expect_eq "text in two character sets" 'collide 1 2' "$(result_of charsets)"
audit mysql "${MARIADB_URL/root/reader}"
expect_contains "no privilege" "SELECT command denied" "$(about denied .reason)"
finish

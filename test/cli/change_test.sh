#!/bin/bash
# --change: what a migration file makes worse, and what the running job does with its statements.
# shellcheck source=test/lib.sh
source test/lib.sh

cd "$SCRATCH" || exit
cat >mysql.sql <<'SQL'
USE shop;
CREATE TABLE orders_1 (id bigint AUTO_INCREMENT PRIMARY KEY, qty int);
CREATE TABLE orders_2 LIKE orders_1;
CREATE TABLE users (id bigint PRIMARY KEY, name varchar(20), age int);
CREATE TABLE scratch (id int);
SQL

# job VERSION BEHAVIOR SINK [OPTION]: writes the pipeline. The shards' keys collide already.
job() {
  local address="fenodes: 'h:8030', username: u, password: p"
  case $3 in
    starrocks) address="jdbc-url: 'jdbc:mysql://h', load-url: 'h:8030', username: u, password: p" ;;
    iceberg) address='catalog.properties.type: hive' ;;
    kafka) address="properties.bootstrap.servers: 'h:9092'" ;;
  esac
  cat >pipeline.yaml <<YAML
# flink-cdc: $1
source: {type: mysql, hostname: h, username: u, password: p, tables: 'shop.(orders_\\d|users)'}
sink: {type: $3, $address${4:+, $4}}
route:
  - {source-table: 'shop.orders_\\d+', sink-table: ods.orders}
  - {source-table: shop.users, sink-table: ods.users}
pipeline: {schema.change.behavior: $2}
YAML
  JOB="$*"
}

tables=(mysql.sql)
audit() { route-audit pipeline.yaml "${tables[@]}" --change change.sql "$@"; }
# Each error and warning as LINE:CODE, or with the outcome in place of the code schema_change.
offences() {
  audit --format json | jq -r '[.findings[] | select(.severity != "info")
    | "\(.span.line):\(.details.outcome // .code)"] | unique | join(" ")'
}
# gives OFFENCES STATEMENT...
gives() {
  printf '%s\n' "${@:2}" >change.sql
  expect_eq "$JOB: ${*:2}" "$1" "$(offences 2>&1)"
}

# A table with a sink of its own, by behavior.
while read -r behavior add retype drop truncate remove; do
  job 3.6 "$behavior" doris
  gives "${add#-}" 'ALTER TABLE users ADD note text;'
  gives "${retype#-}" 'ALTER TABLE users MODIFY age bigint;'
  gives "${drop#-}" 'ALTER TABLE users DROP age;'
  gives "$truncate" 'TRUNCATE users;'
  gives "$remove" 'DROP TABLE users;'
done <<'CASES'
evolve    -              -            -              1:emptied    1:dropped
lenient   -              -            1:keeps_column 1:keeps_rows 1:keeps_rows
ignore    1:lacks_column 1:keeps_type 1:keeps_column 1:keeps_rows 1:keeps_rows
exception 1:stops        1:stops      1:stops        1:stops      1:stops
CASES

# By the sink, its lists and the version.
job 3.6 lenient doris 'exclude.schema.changes: []' && gives 1:emptied 'TRUNCATE TABLE users;'
job 3.6 evolve doris 'exclude.schema.changes: [drop.table]' && gives 1:keeps_rows 'DROP TABLE users;'
job 3.2 evolve doris && gives 1:keeps_rows 'TRUNCATE users;'
job 3.5 evolve starrocks && gives 1:stops 'ALTER TABLE users RENAME COLUMN age TO years;'
job 3.6 evolve starrocks && gives '' 'ALTER TABLE users RENAME COLUMN age TO years;'
job 3.6 evolve iceberg && gives 1:stops 'TRUNCATE users;'
job 3.6 try_evolve iceberg && gives 1:keeps_rows 'TRUNCATE users;'
job 3.6 evolve kafka && gives 1:keeps_rows 'TRUNCATE users;'

# Shards. The file is judged as a whole, and what was wrong before does not count.
job 3.6 evolve doris
gives 1:keeps_rows 'TRUNCATE orders_1;'
gives 1:merge_columns 'ALTER TABLE orders_1 ADD note text;'
gives '' 'ALTER TABLE orders_1 ADD note text;' 'ALTER TABLE orders_2 ADD note text;'
gives 2:key_collision 'ALTER TABLE scratch ADD a int;' 'CREATE TABLE orders_3 LIKE orders_1;'
gives 1:not_read 'CREATE TABLE orders_10 LIKE orders_1;'
gives 1:no_longer_read 'RENAME TABLE users TO people;'
gives '' 'DROP TABLE scratch;' 'CREATE TABLE other (id int);'
gives '' "INSERT INTO users VALUES (1, 'DROP TABLE users;', 2);" 'UPDATE users SET age = 1;' '-- TRUNCATE users;'
gives 1:unread_statement 'ALTER TABLE users FROBNICATE age;'

# A transform may take a unique key in place of the primary one.
cp pipeline.yaml plain.yaml
echo "transform: [{source-table: shop.users, projection: '*', primary-keys: name}]" >>pipeline.yaml
collisions() { route-audit pipeline.yaml "$1" --format json | jq '[.findings[] | select(.code == "key_collision" and .table_id == "shop.users")] | length'; }
sed 's/name varchar(20)/& UNIQUE/' mysql.sql >nullable.sql
sed 's/name varchar(20)/& NOT NULL UNIQUE/' mysql.sql >unique.sql
sql "SELECT route_definitions('$(<unique.sql)')" >unique.json
expect_eq "if it is NOT NULL, in a dump and in its definitions" "1 1 0 0" \
  "$(for file in mysql.sql nullable.sql unique.sql unique.json; do collisions $file; done | xargs)"
tables=(unique.sql)
gives '' 'ALTER TABLE users ADD note text;'
gives 1:key_collision 'DROP INDEX name ON users;' 'ALTER TABLE users ADD note text;'
doubts() { audit --format json | jq '[.findings[] | select(.message | test("may drop"))] | length'; }
echo 'DROP INDEX uk_name ON users;' >change.sql
expect_eq "another name may be that key's" 1 "$(doubts)"
mv plain.yaml pipeline.yaml
expect_eq "which matters only to such a transform" 0 "$(doubts)"
tables=(mysql.sql)

# The statement's place, in every format, and in a file as Windows saves it.
printf '\xef\xbb\xbf-- V2\r\nSTART TRANSACTION;\r\n\r\ntruncate table shop.users;\r\nCOMMIT;\r\n' >change.sql
expect_eq "a BOM and CRLF" 4:emptied "$(offences)"
expect_status "a warning fails" 1 audit --format text
expect_contains "text" "change.sql:4:1: warning[schema_change]" "$OUTPUT"
expect_contains "github" "::warning file=change.sql,line=4," "$(audit --format github)"
expect_eq "sarif" '"change.sql" 4' "$(audit --format sarif | jq -r '.runs[0].results[] | select(.ruleId == "schema_change")
  | .locations[0].physicalLocation | "\(.artifactLocation.uri | tojson) \(.region.startLine)"')"
expect_status "--ignore lets it through" 0 audit --ignore schema_change

echo 'CREATE TABLE orders_3 (id int);' >change.sql
echo 'DROP TABLE orders_3; TRUNCATE users;' >later.sql
expect_contains "files run in order, and each finding names its own" "later.sql:1:22: warning[schema_change]" \
  "$(audit --change later.sql --format text)"
echo 'CALL add_shards();' >change.sql
expect_eq "code that may hold DDL is never Clean" "partly checked" "$(audit --format json | jq -r .verdict)"
expect_status "it needs tables" 2 route-audit pipeline.yaml --change change.sql
expect_status "it plans no migration" 2 audit --from 3.5

# PostgreSQL, on a dump and on the server.
sql 'CREATE TABLE users (id bigint PRIMARY KEY, age int); ALTER TABLE users REPLICA IDENTITY FULL; CREATE SCHEMA old'
sql 'CREATE TABLE old.base (id bigint NOT NULL); CREATE TABLE old.twin (LIKE old.base);
  CREATE TABLE old.middle () INHERITS (old.base); CREATE TABLE heir (PRIMARY KEY (id)) INHERITS (old.middle);
  CREATE TABLE old.whole (k int PRIMARY KEY) PARTITION BY LIST (k); CREATE TABLE old.like_whole (k int) PARTITION BY LIST (k);
  CREATE TABLE part PARTITION OF old.whole DEFAULT; ALTER TABLE heir REPLICA IDENTITY FULL; ALTER TABLE part REPLICA IDENTITY FULL'
pg_dump --schema-only >postgres.sql
cat >pipeline.yaml <<'YAML'
# flink-cdc: 3.6
source: {type: postgres, hostname: h, username: u, password: p, slot.name: s, tables: shop.public.\.*}
sink: {type: doris, fenodes: 'h:8030', username: u, password: p}
YAML
for source in postgres.sql "--dbname=$PGDATABASE"; do
  tables=("$source") JOB=${source%=*}
  gives 1:stops 'ALTER TABLE users ADD COLUMN note text;'
  gives 1:keeps_rows 'TRUNCATE users;'
  gives 1:no_longer_read 'ALTER TABLE users SET SCHEMA old;'
  gives 2:source_not_ready 'BEGIN;' 'CREATE TABLE notes (id int PRIMARY KEY);' 'COMMIT;'
  gives '' 'CREATE TABLE notes (id int PRIMARY KEY);' 'ALTER TABLE notes REPLICA IDENTITY FULL;'
  gives '' 'CREATE INDEX CONCURRENTLY ON users (age);'
  gives 1:stops 'ALTER TABLE old.base ADD note text;'
  gives 1:keeps_rows 'TRUNCATE old.base;'
  gives '' 'TRUNCATE ONLY old.base;' 'ALTER TABLE old.twin ADD note text;'
  gives '' 'ALTER TABLE old.middle NO INHERIT old.base;' 'TRUNCATE old.base;'
  gives 1:keeps_rows 'TRUNCATE old.whole;' 'TRUNCATE old.like_whole;'
done
echo 'DROP INDEX by_code;' >change.sql
expect_eq "no table rests on an index" 0 "$(doubts)"
sql 'CREATE TABLE codes (code int NOT NULL); CREATE UNIQUE INDEX by_code ON codes (code)'
expect_eq "one without a primary key does" 1 "$(doubts)"
sql "SELECT route_definition('heir')" >heir.json
tables=(heir.json) && echo 'CREATE INDEX ON heir (id);' >change.sql
expect_contains "definitions do not tell the parents, and the report says so" INHERITS "$(audit)"
finish

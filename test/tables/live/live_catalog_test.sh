#!/bin/bash
# What -d reads equals the view route_catalog, and gives the result that the server's dump gives.
# shellcheck disable=SC2016 # Backticks are MySQL's.
# shellcheck source=test/tables/live/lib.sh
source test/tables/live/lib.sh

# What does not depend on where the tables came from.
result() {
  route-audit "$@" --format json | jq -S '{findings: [.findings[] | del(.file)], inputs, tables, sinks, counts}'
}

sql "
CREATE SCHEMA shop; CREATE SCHEMA \"a.b\";
CREATE TYPE shop.mood AS ENUM ('ok'); CREATE TYPE \"a.b\".mood AS ENUM ('ok');
CREATE DOMAIN shop.code AS varchar(5); CREATE DOMAIN shop.short_code AS shop.code NOT NULL;
CREATE TABLE shop.orders_1 (id serial PRIMARY KEY, m shop.mood, c shop.short_code, gone int, n numeric(9,2)[]);
CREATE TABLE shop.orders_2 (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, m \"a.b\".mood, c varchar(5) NOT NULL);
ALTER TABLE shop.orders_1 DROP gone;
CREATE TABLE shop.pairs_1 (a int, b text, PRIMARY KEY (b, a)); CREATE TABLE shop.pairs_2 (a int PRIMARY KEY, b text);
CREATE TABLE shop.events (id bigserial PRIMARY KEY) PARTITION BY HASH (id);
CREATE TABLE shop.events_0 PARTITION OF shop.events FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE shop.events_1 PARTITION OF shop.events FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE \"a.b\".\"c.\"\"d\" (); CREATE TABLE shop.\"订单\" (\"编号\" int PRIMARY KEY);
CREATE VIEW shop.seen AS SELECT 1 AS one; CREATE MATERIALIZED VIEW shop.kept AS SELECT 1 AS one;
CREATE TABLE shop.member (); ALTER EXTENSION route_router ADD TABLE shop.member" || exit
pipeline postgres >postgres.yaml
pg_dump --schema-only >postgres.sql
live=$(result postgres.yaml -d "$PGDATABASE")
expect_contains "the PostgreSQL tables have findings" merge_key "$live"
expect_eq "equal to those of pg_dump" "$(result postgres.yaml postgres.sql)" "$live"
echo "source: {type: postgres, tables: 'db.shop.events,db.shop.seen,db.shop.orders_1'}" >parent.yaml
live=$(result parent.yaml -d "$PGDATABASE")
expect_contains "a parent that the source names is explained" "only through its partitions" "$live"
expect_eq "as from pg_dump" "$(result parent.yaml postgres.sql)" "$live"
expect_contains "the report counts no view or parent" "| **Total** | **8** |" \
  "$(route-audit parent.yaml postgres.sql)"
printf '%s\n' table_schema,table_name,table_type 'shop,a,BASE TABLE' shop,v,VIEW >list.csv
expect_eq "but a list's hash covers each of its lines" "$(printf 'shop.%s\n' a v | sha256sum | cut -c-64)" \
  "$(result parent.yaml list.csv | jq -r .inputs.tables.sha256)"

sql "CREATE FOREIGN DATA WRAPPER nothing; CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;
     CREATE FOREIGN TABLE shop.orders_3 (id int) SERVER nowhere; CREATE VIEW shop.v AS SELECT 1"
expect_eq "the tables are those of route_catalog" \
  "$(sql 'SELECT table_id FROM route_catalog' | sha256sum | cut -c-64)" \
  "$(route-audit postgres.yaml -d "$PGDATABASE" --format json | jq -r .inputs.tables.sha256)"
expect_eq "route_definition agrees on ids and kinds" 0 "$(sql "
  SELECT count(*) FROM route_catalog, route_definition(relid) AS d
  WHERE (d ->> 'id', d ->> 'kind') IS DISTINCT FROM (table_id, kind)")"
columns() {
  sql "SELECT string_agg(concat_ws(' ', name, type, CASE WHEN NOT nullable THEN 'required' END,
                                   CASE WHEN generated THEN 'generated' END), ', ')
              || ' key ' || coalesce(min(d ->> 'primary_key'), 'unknown')
       FROM route_definition('$1') AS d,
            jsonb_to_recordset(d -> 'columns') AS c (name text, type text, nullable bool, generated bool)"
}
expect_eq "domains by base type, other types by bare name" \
  'id integer required generated, m mood, c character varying(5) required, n numeric(9,2)[] key ["id"]' \
  "$(columns shop.orders_1)"
expect_eq "a key in its own order" 'a integer required, b text required key ["b", "a"]' "$(columns shop.pairs_1)"
expect_eq "partitions share a counter" 'id bigint required key ["id"]' "$(columns shop.events_0)"
expect_eq "a foreign table's key is unknown" 'id integer key unknown' "$(columns shop.orders_3)"
# collisions SQL: with that in two schemas, how many sinks collide, by the catalog and by the dump.
collisions() {
  for shard in 1 2; do
    sql "SET client_min_messages = error; DROP SCHEMA IF EXISTS s_$shard CASCADE; CREATE SCHEMA s_$shard;
         SET search_path = s_$shard; $1"
  done
  echo "route: [{source-table: '${2:-s_\d}.t_\d', sink-table: ods.t}]" >shards.yaml
  pg_dump --schema-only >shards.sql
  for tables in "-d$PGDATABASE" shards.sql; do
    route-audit shards.yaml "$tables" --format json |
      jq '[.findings[] | select(.code == "key_collision")] | length'
  done | paste -sd ' '
}
leaves='PARTITION BY HASH (id); CREATE TABLE t_0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE t_1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1)'
for counter in bigserial 'bigint GENERATED ALWAYS AS IDENTITY'; do
  expect_eq "partitions of two tables: $counter" '1 1' "$(collisions "CREATE TABLE t (id $counter PRIMARY KEY) $leaves")"
  expect_eq "but not those of one" '0 0' "$(collisions "CREATE TABLE t (id $counter PRIMARY KEY) $leaves" s_1)"
done
copied='CREATE TABLE t_0 (id serial PRIMARY KEY); CREATE TABLE t_1 (LIKE t_0 INCLUDING ALL)'
expect_eq "a default that is copied within each schema" '1 1' "$(collisions "$copied")"
expect_eq "but not within one" '0 0' "$(collisions "$copied" s_1)"
sql 'CREATE SEQUENCE public.ids'
expect_eq "one sequence for all" '0 0' \
  "$(collisions "CREATE TABLE t (id bigint DEFAULT nextval('public.ids') PRIMARY KEY) $leaves")"
expect_eq "a query that asks for every table gets what each gives alone" \
  "$(sql "SELECT format('SELECT route_definition(%s)', relid) FROM route_catalog \gexec")" \
  "$(sql 'SELECT route_definition(relid) FROM route_catalog')"
# A simple expression of PL/pgSQL is one place in a query for the whole transaction.
expect_eq "and none that is out of date" '{2,3,2}' "$(sql "
  CREATE FUNCTION width() RETURNS int LANGUAGE plpgsql AS \$\$
  DECLARE d jsonb;
  BEGIN
    FOR n IN 1..20 LOOP d := route_definition('shop.pairs_1'); END LOOP;
    RETURN jsonb_array_length(d -> 'columns');
  END \$\$;
  BEGIN; SELECT width() AS old \gset
  SAVEPOINT s; ALTER TABLE shop.pairs_1 ADD c int; SELECT width() AS wider \gset
  ROLLBACK TO s; SELECT ARRAY[:old, :wider, width()]; COMMIT")"
expect_eq "an index has no definition" t "$(sql "SELECT route_definition('shop.orders_1_pkey') IS NULL")"

# kept_apart SOURCE: those tables of `uniq` whose rows the columns a and b tell apart.
kept_apart() {
  echo "transform: [{source-table: 'uniq.\\.*', projection: '*', primary-keys: 'a, b'}]" >keys.yaml
  route-audit keys.yaml "$1" --format json | jq -r '
    [.tables[].source_table | select(startswith("uniq."))] - [.findings[] | select(.code == "key_collision").table_id]
    | map(ltrimstr("uniq.")) | join(" ")'
}
# keyed NAME ELEMENTS
keyed() { echo "CREATE TABLE uniq.$1 (id int PRIMARY KEY, a int NOT NULL, b varchar(9) NOT NULL$2);"; }
in_both=$(
  keyed plain ', UNIQUE (b, a)' && keyed one ', UNIQUE (a)' && keyed wider ', UNIQUE (a, b, id)' && keyed nothing ''
  echo 'CREATE TABLE uniq.nullable (id int PRIMARY KEY, a int NOT NULL, b int, UNIQUE (a, b));'
)
sql "CREATE SCHEMA uniq; SET search_path = uniq; $in_both
  $(keyed partial '') CREATE UNIQUE INDEX ON partial (a) WHERE id > 0;
  $(keyed computed '') CREATE UNIQUE INDEX ON computed (a, (id % 2));
  $(keyed covering '') CREATE UNIQUE INDEX ON covering (b text_pattern_ops DESC) INCLUDE (id);
  $(keyed failed '') INSERT INTO failed VALUES (1, 1, ''), (2, 1, '');
  CREATE TABLE keyless (a int NOT NULL, b int NOT NULL, c int NOT NULL); CREATE UNIQUE INDEX ON keyless (a, (c + 1))"
expect_status "an index that fails to build stays, as invalid" 3 sql 'CREATE UNIQUE INDEX CONCURRENTLY ON uniq.failed (a)'
pg_dump --schema-only --schema=uniq >keys.sql
for source in "-d$PGDATABASE" keys.sql; do
  expect_eq "PostgreSQL's other keys, by $source" 'covering keyless one plain' "$(kept_apart "$source")"
done
expect_eq "and the definitions are equal" "$(sql "SELECT route_definitions(:'dump')" -v dump="$(<keys.sql)")" \
  "$(sql "SELECT route_definition(relid) FROM route_catalog WHERE table_id LIKE 'uniq.%' ORDER BY table_id COLLATE \"C\"")"

mariadb_start || exit
mariadb_sql '
CREATE DATABASE shop; CREATE DATABASE `a.b`; USE shop;
CREATE TABLE orders_1 (id int AUTO_INCREMENT PRIMARY KEY, paid bool, state enum("a", "b"), sum decimal(9,2) NOT NULL);
CREATE TABLE orders_2 (id bigint unsigned AUTO_INCREMENT PRIMARY KEY, paid tinyint, made datetime(3));
CREATE TABLE Orders_2 (other text); CREATE VIEW orders_9 AS SELECT 1 AS id;
CREATE TABLE pairs_1 (a int, b varchar(9), PRIMARY KEY (b, a), UNIQUE (a));
CREATE TABLE pairs_2 (a int, b varchar(9), UNIQUE z (b, a), UNIQUE y (a));
CREATE TABLE `订单 "``` (`编号` int PRIMARY KEY); CREATE TABLE `a.b`.`c.d` (id int)' || exit
[[ -n ${MYSQL_PREFIX:-} ]] || mariadb_sql 'USE shop;
CREATE SEQUENCE s_1; CREATE TABLE drawn_1 (id bigint DEFAULT nextval(s_1) PRIMARY KEY);
CREATE SEQUENCE s_2; CREATE TABLE drawn_2 (id bigint DEFAULT nextval(s_2) PRIMARY KEY)' || exit
pipeline mysql >mysql.yaml
dump=mariadb-dump
[[ -z ${MYSQL_PREFIX:-} ]] || dump=$MYSQL_PREFIX/bin/mysqldump
as_mariadb_root "$dump" --databases shop a.b >mysql.sql
live=$(result mysql.yaml -d "$MARIADB_URL")
expect_contains "the MySQL tables have findings" key_collision "$live"
[[ -n ${MYSQL_PREFIX:-} ]] || expect_eq "also through MariaDB's sequences" 1 \
  "$(jq '[.findings[] | select(.code == "key_collision" and .sink_table == "ods.drawn")] | length' <<<"$live")"
expect_eq "equal to those of the dump" "$(result mysql.yaml mysql.sql)" "$live"
mariadb_sql 'CREATE USER partial@localhost; GRANT SELECT ON shop.pairs_2 TO partial@localhost;
             GRANT SELECT (b) ON shop.pairs_1 TO partial@localhost'
# The one warning is for the nullable key of pairs_2.
expect_eq "a table of which an account sees a part is a mere name" '[2,1]' "$(route-audit mysql.yaml \
  -d "${MARIADB_URL/root/partial}" --format json | jq -c '[.inputs.tables.count, .counts.errors + .counts.warnings]')"

mariadb_sql "CREATE DATABASE uniq; $in_both $(keyed prefix ', UNIQUE (b(3))')" || exit
expected='one plain prefix'
if [[ -n ${MYSQL_PREFIX:-} ]]; then
  mariadb_sql "$(keyed computed ', UNIQUE (a, (id % 2))')
    CREATE TABLE uniq.keyless (a int NOT NULL, b int NOT NULL, c int NOT NULL, UNIQUE (c, (a + 1)))" || exit
  expected="keyless $expected"
else
  not_run "keys on expressions, which MariaDB lacks"
fi
as_mariadb_root "$dump" --databases uniq >keys.sql
for source in "-d$MARIADB_URL" keys.sql; do
  expect_eq "MySQL's other keys, by ${source%%:*}" "$expected" "$(kept_apart "$source")"
done
finish

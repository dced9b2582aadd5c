-- Tables, and the arguments for calls.sql. The names :a, :b and :c are not ASCII, and the others
-- sort differently by bytes and by language. The pipelines have mistakes, so that findings show.
CREATE SCHEMA shop_1;
CREATE SCHEMA shop_2;
CREATE SCHEMA :"a";
CREATE TABLE shop_1.orders_1 (id int PRIMARY KEY, :"a" text, :"b" text, "Z" int, z int);
CREATE TABLE shop_1.orders_2 (LIKE shop_1.orders_1 INCLUDING ALL);
CREATE TABLE shop_2.orders_10 (id int, :"c" text, :"b" int, _y int, PRIMARY KEY (:"c", :"b", _y));
CREATE TABLE :"a".:"a" ();
CREATE TABLE :"a".:"b" ();
CREATE TABLE :"a".:"c" ();
CREATE TABLE :"a"."Zebra" ();
CREATE TABLE :"a"."ape" ();
CREATE TABLE :"a"."_x" ();
CREATE TABLE :"a"."dotted.name" ();

CREATE SCHEMA sample;
CREATE TABLE sample.input (
  id text COLLATE :collation, yaml text COLLATE :collation, list text COLLATE :collation,
  tables text[] COLLATE :collation, existing text[] COLLATE :collation,
  mode text COLLATE :collation, old text COLLATE :collation, new text COLLATE :collation,
  definitions jsonb[], variables jsonb, rules jsonb, changed jsonb, bad jsonb);

INSERT INTO sample.input (id, yaml, tables, existing, mode, old, new, variables, changed, bad)
SELECT format('%s.%s_10', :'a', :'b'),
       format($$
source:
  type: mysql
  tables: \.*.\.*
  tables.exclude: \.*.\.*_bak
sink:
  type: postgres
route:
  - source-table: shop_\d+.orders_([1-9]|1[0-6])
    sink-table: ${TARGET}.orders
  - source-table: %1$s.%2$s_([1-9]|1[0-6])
    sink-table: ods.%2$s
    description: %3$s
  - source-table: %1$s.(%1$s|%2$s|%3$s|Zebra|ape|_x)
    sink-table: ods.all
  - source-table: (%1$s|%2$s|%3$s|Zebra|ape|_x)_\d+.t(\.)
    sink-table: $1.t_$2
  - source-table: crm.customer,crm.%3$s
    sink-table: ods.<>
    replace-symbol: <>
  - source-table: %1$s.%3$s
    sink-table: ods.ALL
  - source-table: unused\.%3$s
    sink-table: ods.%3$s<>
$$, :'a', :'b', :'c'),
       ARRAY['shop_1.orders_1', 'shop_2.orders_10', 'crm.Customer', 'crm.x_bak', 'ods.all',
             'crm.' || :'c', 'a.b.c.' || :'a', 'long.' || repeat(:'b', 60)]
         || ARRAY(SELECT format(shape, :'a', name)
                  FROM unnest(ARRAY[:'a', :'b', :'c', 'Zebra', 'ape', '_x']) AS name,
                       unnest('{%s.%s, %s.%s_1, %s.%s_10, %s.%s_11, %2$s_1.t%2$s, %2$s_1.tx,
                                %2$s_2.tx, %2$s_2.tY, lost.%2$s}'::text[]) AS shape),
       ARRAY['ods.' || :'b', 'new.' || :'c'], 'pipeline', '3.6', '3.7',
       jsonb_build_object('TARGET', :'c'),
       format($$[{"source-table": "(%1$s|%2$s|%3$s|Zebra|ape|_x)_\\d+.t(\\.)", "sink-table": "$1.u_$2"},
                 {"source-table": "lost.(\\.*)", "sink-table": "new.$1"}]$$, :'a', :'b', :'c')::jsonb,
       format($$[{"source-table": "%1$s.%2$s.*", "sink-table": "%3$s.$2"},
                 {"source-table": "%1$s.%2$s_\\d{1,2}", "sink-table": "a.b", "%3$s": 1, "%2$s": 1,
                  "zzzzz": 1}]$$, :'a', :'b', :'c')::jsonb;

UPDATE sample.input
SET rules = :ext.route_from_yaml(yaml, variables), list = array_to_string(tables, E'\n');
UPDATE sample.input SET definitions = ARRAY(SELECT :ext.route_definitions(list));
GRANT USAGE ON SCHEMA sample TO PUBLIC;
GRANT SELECT ON sample.input TO PUBLIC;

-- route_sinks and route_check on definitions, and the same findings on this database's tables.
\pset null NULL
\pset format unaligned
SELECT ARRAY(SELECT route_definitions($$
CREATE TABLE s1.orders (id int NOT NULL AUTO_INCREMENT PRIMARY KEY, total decimal(10,2) NOT NULL);
CREATE TABLE s2.orders (id bigint NOT NULL AUTO_INCREMENT PRIMARY KEY, total decimal(38,0), note text);
CREATE TABLE s1.log (`line` text);
$$)) || '{"id": "s1.named"}'::jsonb AS definitions \gset
SELECT route_from_yaml($$
route:
  - source-table: s\d.orders
    sink-table: ods.orders
$$) AS rules \gset

SELECT * FROM route_sinks(:'definitions', :'rules');
SELECT sink_table, columns, error FROM route_sinks(:'definitions', :'rules', version => '3.6')
WHERE error IS NOT NULL;
SELECT severity, code, rule_no, line, table_id, sink_table, message, details
FROM route_check(:'definitions', :'rules') WHERE code <> 'unrouted';

-- The details hold the cure as data. A computed column has no type.
SELECT (:'rules'::jsonb || jsonb_build_object('transform', details -> 'transform')) AS cured
FROM route_check(:'definitions', :'rules') WHERE code = 'key_collision' \gset
SELECT code FROM route_check(:'definitions', :'cured') WHERE code <> 'unrouted';
SELECT primary_key FROM route_sinks(:'definitions', :'cured') WHERE sink_table = 'ods.orders';
SELECT columns FROM route_sinks(:'definitions',
  '{"transform": [{"source-table": "s1.log", "projection": "f(line) AS x"}]}')
WHERE sink_table = 's1.log';

-- Names alone show what transforms miss
SELECT code, table_id FROM route_audit('{s1.orders,s2.orders}', :'rules'::jsonb ||
  '{"transform": [{"source-table": "s1.orders", "primary-keys": "id"}, {"source-table": "x.y"}]}');

-- Bad input
SELECT count(*) FROM route_sinks('{}', :'rules');
SELECT count(*) FROM route_sinks(NULL, :'rules');
SELECT * FROM route_sinks(:'definitions', '[{"source-table": "(", "sink-table": "o.t"}]');
SELECT code FROM route_check('{}', '[{"source-table": "(", "sink-table": "o.t"}]') WHERE rule_no = 1;
SELECT * FROM route_check(ARRAY['{"columns": []}'::jsonb], :'rules');

-- route_merge_check follows the behavior and the transforms, and compares tables that meet by name
CREATE SCHEMA s1;
CREATE SCHEMA s2;
CREATE TABLE s1.orders (id int PRIMARY KEY);
CREATE TABLE s2.orders (id bigint PRIMARY KEY);
CREATE TABLE s1."Orders" (id text PRIMARY KEY);
SELECT severity, table_id, message FROM route_merge_check(
  :'rules'::jsonb || '{"pipeline": {"schema.change.behavior": "exception"}}', version => '3.6');
SELECT code, table_id, sink_table, message FROM route_merge_check(:'rules'::jsonb ||
  '{"transform": [{"source-table": "s\\d.orders", "projection": "CAST(id AS BIGINT) AS id"}]}');
SELECT severity, code, table_id, sink_table, details FROM route_merge_check('{"sink": {"type": "doris"}}');
SET client_min_messages = warning;
DROP SCHEMA s1, s2 CASCADE;

-- What a user of an earlier release has in a database. :rules is a value that it gave.
CREATE FUNCTION saved_rules() RETURNS jsonb IMMUTABLE RETURN :'rules'::jsonb;

CREATE TABLE shards (
  id text CHECK (route_selects(id, saved_rules())),
  sinks text[] GENERATED ALWAYS AS (route_resolve(id, saved_rules(), version => '3.6')) STORED);
CREATE INDEX ON shards (route_resolve(id, saved_rules()));
INSERT INTO shards VALUES ('shop_1.orders_1'), ('shop_1.orders_10');

CREATE VIEW input AS
SELECT 'shop_1.orders_10' AS id, ARRAY(SELECT id FROM shards) AS tables, saved_rules() AS rules;

CREATE VIEW routing AS
SELECT route_resolve(id, rules),
       (SELECT sink_table FROM route_targets(id, rules)),
       (SELECT outcome FROM route_explain(id, rules)),
       route_selects(id, rules),
       route_resolve(id, route_from_yaml(route_to_yaml(rules))) = '{ods.orders}' AS reads_back,
       route_resolve(id, route_rewrite(tables, rules, '3.6')) = '{ods.orders0}' AS rewritten,
       (SELECT count(*) AS planned FROM route_plan(tables, rules)),
       (SELECT count(*) AS linted FROM route_lint(rules, version => '3.7') WHERE severity <> 'info'),
       (SELECT count(*) AS audited FROM route_audit(tables, rules, version => '3.7') WHERE severity <> 'info'),
       (SELECT source_table FROM route_diff(tables, rules, rules, '3.6')),
       cardinality(route_inventory(E'a.b\na.c')),
       (route_cache_stats()).entries > 0 AS cached
FROM input;

CREATE VIEW reports AS
SELECT (SELECT action FROM route_migration_plan(tables, rules, rules, '3.6')),
       route_report(tables, rules, version => '3.7') LIKE '%no errors and no warnings%' AS passes,
       route_migration_report(tables, rules, rules, '3.6') LIKE '%1 of 2 tables moves%' AS moves,
       (SELECT count(*) AS merged FROM route_merge_check(rules)),
       (SELECT count(*) AS listed FROM route_catalog WHERE table_id LIKE 'shop%')
FROM input;

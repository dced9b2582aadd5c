-- What make demo runs, in a new database named shop.
\ir shop.sql
\set yaml `cat docs/examples/shop.yaml`
\echo :yaml
\echo
\pset format wrapped
\pset columns 110
\set ECHO all
CREATE EXTENSION route_router;

-- Audit this database. A finding's relid joins to the catalog.
SELECT severity, code, relid::regclass AS "table", message
FROM route_audit(route_from_yaml(:'yaml')) WHERE severity <> 'info';

-- Count the rows that the merge would lose.
SELECT sink_table, result, lost_rows FROM route_key_collisions(route_from_yaml(:'yaml'));

-- Flink CDC 3.6 leaks a shard's last digit into the sink's name. So an upgrade to 3.7 moves data.
SELECT source_table, old_sinks, new_sinks, causes
FROM route_from_yaml(:'yaml') AS rules, route_diff(rules, route_on(rules, '3.7'));

-- Guard the job. A new shard that no rule takes, and whose updates would stop the source, is refused.
SELECT route_guard('ods', route_from_yaml(:'yaml'), 'refuse') \gset
\set ON_ERROR_STOP off
CREATE TABLE orders_13 (LIKE orders_1 INCLUDING ALL);

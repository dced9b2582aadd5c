-- The forms that read this database's tables, and the version that travels in the pipeline.
CREATE SCHEMA mill;
SELECT format('CREATE TABLE mill.sack_%s (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY)', n),
       format('ALTER TABLE mill.sack_%s REPLICA IDENTITY FULL', n)
FROM unnest('{1, 2, 10}'::int[]) AS n \gexec
CREATE TABLE mill."Odd one" (id int PRIMARY KEY);

SELECT route_from_yaml($$
source: {type: postgres, hostname: h, username: u, password: p, slot.name: s, tables: d.mill.\.*}
sink: {type: values}
pipeline: {name: mill}
route:
  - source-table: mill.sack_([1-9]|1[0-6])
    sink-table: ods.sack
$$) AS rules \gset

SELECT severity, code, relid::regclass, sink_table FROM route_audit(:'rules') WHERE severity <> 'info';
SELECT relid::regclass, status, sink_table FROM route_plan(route_on(:'rules', '3.6')) WHERE source_table ~ '^mill';
SELECT sink_table, source_tables, primary_key FROM route_sinks(:'rules');
SELECT source_table, old_sinks, new_sinks FROM route_diff(route_on(:'rules', '3.6'), :'rules');
SELECT action, old_sink, new_sink FROM route_migration_plan(route_on(:'rules', '3.6'), :'rules');
SELECT substring(report FROM '\*\*(.*?)\*\*') AS verdict
FROM route_on(:'rules', '3.6') AS old, route_on(:'rules', '3.7') AS new,
     unnest(ARRAY[route_report(new), route_migration_report(old, new), route_migration_runbook(old, new)]) AS report;

-- An argument overrides the stated version, and rules that state none are on 3.7.
SELECT route_resolve('mill.sack_10', rules) AS stated,
       route_resolve('mill.sack_10', rules, version => 'pipeline') AS spelled_out,
       route_resolve('mill.sack_10', rules, version => '3.5') AS overridden
FROM (VALUES (route_on(:'rules', '3.6')), (:'rules'), (route_on(:'rules'::jsonb -> 'route', '3.6'))) AS v (rules);
SELECT route_on('[]', '3.9');

-- No rows would read as clean.
SELECT * FROM route_audit(NULL);
DROP SCHEMA mill CASCADE;

-- The two reports. test/cli has the checks that need a Markdown reader or several databases.
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

-- The part of a report from one heading to the next of its level
CREATE FUNCTION pg_temp.section(report text, title text) RETURNS text
RETURN split_part(split_part(report, E'\n## ' || title || E'\n', 2), E'\n## ', 1);
CREATE FUNCTION pg_temp.top(report text) RETURNS text RETURN split_part(report, E'\n## ', 1);

SELECT route_from_yaml($$
source: {type: mysql, tables: 'shop.\.*', tables.exclude: shop.tmp}
route:
  - source-table: shop.orders_([1-9]|1[0-6])
    sink-table: ods.orders
  - source-table: shop.orders_1
    sink-table: hot.orders
  - source-table: shop.log_([1-9]|1[0-6])
    sink-table: ods.log_$1_v
$$) AS rules,
'{shop.orders_1,shop.orders_2,shop.orders_10,shop.orders_11,shop.log_12,shop.tmp,shop.x1,shop.x2}'::text[]
AS tables \gset

SELECT route_report(:'tables', :'rules', version => '3.7', ignored_codes => '{overlap,suffix_leak}');
SELECT route_migration_report(:'tables', :'rules', :'rules', '3.6', existing_sinks => '{ods.orders}',
                              ignored_codes => '{overlap,suffix_leak,fan_out,unrouted}');

-- Verdicts
SELECT split_part(report, E'\n', 3)
FROM CAST('{"source-table": "a.b", "sink-table": "a.c"}' AS jsonb) AS good,
     CAST('{"source-table": "a.(", "sink-table": "a.c"}' AS jsonb) AS bad,
     unnest(ARRAY[
       route_report('{a.b}', good), route_report('{a.b}', bad), route_report('{}', good),
       route_report('{a.b}', '{"routes": [{"source-table": "a.b", "sink-table": "a.c"}]}'),
       route_report('{a.b}', bad, ignored_codes => '{invalid_rule}'),
       route_report('{a.b}', '{"source-table": "a.\\X\\b{g}", "sink-table": "a.c"}'),
       route_report('{a.b,a.b.c.d}', good),
       route_migration_report('{a.b}', good, good, '3.5'),
       route_migration_report('{a.b,a.x}', good, good, '3.5'),
       route_migration_report('{a.b}', '[]', good),
       route_migration_report('{a.b}', '[]', good, ignored_codes => '{table_moves,NULL}'),
       route_migration_report('{a.b}', good, bad), route_migration_report('{a.b}', bad, bad, '3.6'),
       route_migration_report('{}', '[]', '[]')]) AS report;
SELECT route_report(NULL, '[]');
SELECT route_report('{}', '[]', NULL);
SELECT route_migration_report('{}', '[]', NULL);
SELECT route_report('{a.b}', '[]', 'SOME');
SELECT route_migration_report('{a.b}', '{"source-table": "a.b"}', '[]');

-- Every fate is counted once, and has a block
SELECT pg_temp.top(report), (SELECT string_agg(m[1], E'\n')
                             FROM regexp_matches(pg_temp.section(report, 'What moves'), '^(###.*)$', 'gn') AS m)
FROM route_migration_report(
  '{d.same,d.off,d.dropped,d.added,d.breaks,d.mended,d.fewer,d.twice,d.freed,a.b.c.d}',
  route_from_yaml($$
    source: {type: mysql, tables: 'd.\.*', tables.exclude: 'd.off,d.added'}
    route:
      - {source-table: d.mended, sink-table: o.$9}
      - {source-table: 'd.fewer,d.twice', sink-table: o.<>, replace-symbol: <>}
      - {source-table: d.fewer, sink-table: o.more}
      - {source-table: d.freed, sink-table: o.freed}
  $$),
  route_from_yaml($$
    source: {type: mysql, tables: 'd.\.*', tables.exclude: 'd.off,d.dropped'}
    route:
      - {source-table: d.breaks, sink-table: o.$9}
      - {source-table: 'd.fewer,d.twice', sink-table: o.<>, replace-symbol: <>}
      - {source-table: d.twice, sink-table: o.twice}
  $$), '3.7', '3.7') AS report;

-- Names that form no families, each with its own sink: the length stays, and the rest is counted
CREATE TEMP TABLE long AS
SELECT size, route_migration_report(tables, old, new) AS migration, route_report(tables, new) AS audit,
       route_report(tables, '{"source-table": "a.b", "sink-table": "a.c"}') AS unrouted
FROM unnest('{100,900}'::int[]) AS size,
     CAST('{"source-table": "d.(\\w+)", "sink-table": "o.$1"}' AS jsonb) AS old,
     CAST('{"source-table": "d.(\\w+)", "sink-table": "o.new_$1"}' AS jsonb) AS new,
     LATERAL (SELECT array_agg('d.' || translate(n::text, '0123456789', 'abcdefghij')) AS tables
              FROM generate_series(100, 99 + size) AS n) AS t;
SELECT size, lines
FROM long, LATERAL (SELECT cardinality(string_to_array(migration || audit || unrouted, E'\n'))) AS c (lines)
ORDER BY size;
SELECT line FROM long, string_to_table(migration || audit || unrouted, E'\n') AS line
WHERE size = 900 AND line ~ 'not shown|All other|largest|no room|^- \*\*9|add up';

-- A pipeline's hash follows what routing reads, and nothing else
SELECT dense_rank() OVER (ORDER BY min(n)), array_agg(n ORDER BY n)
FROM unnest(ARRAY[
  '{source: {type: mysql, password: a}, route: [{source-table: a.b, sink-table: a.c}]}',
  E'# note\nroute:\n- sink-table: a.c\n  source-table: "a.b"\nsource: {type: mysql, password: b}',
  '{source: {type: mysql}, route: [{source-table: a.b, sink-table: a.d}]}',
  '{source: {type: mysql, tables: a.b}, route: [{source-table: a.b, sink-table: a.c}]}',
  '{source: {type: mysql}, route: [{source-table: a.b, sink-table: a.c}], pipeline: {route-mode: FIRST_MATCH}}'
  ]) WITH ORDINALITY AS y (yaml, n)
GROUP BY substring(route_report('{a.b}', route_from_yaml(yaml)) FROM '\| Pipeline [^\n]*`(\w{16})`');

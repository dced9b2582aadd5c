-- Table lists, and the examples and old sinks of a report.
\pset format unaligned
\pset tuples_only on

-- A table that reaches a destination twice is one of its three examples.
SELECT regexp_matches(split_part(
  route_migration_report('{d.t1,d.t2,d.t10,d.t11}', '[]', route_from_yaml(
    '[{source-table: d.t\d+, sink-table: o.a1}, {source-table: d.t\d+, sink-table: o.a2}]')), '## Steps', 1),
  '^\| `(d\.t\d+)` \|', 'gn');

SELECT route_inventory(E'\uFEFFTABLE_SCHEMA;TABLE_NAME\r\nshop;orders\r\n\r\nshop;"a.b"\r\n');
SELECT route_inventory(''), route_inventory(NULL) IS NULL;
SELECT route_inventory(E'a,b,c,d\n');
SELECT route_inventory(E'source: production\nschema,table\nshop,orders');
SELECT route_inventory('{"source": {"password": "secret"}}');

-- A sink that a table keeps is no old sink.
SELECT substring(route_migration_report('{d.a}',
  route_from_yaml('[{source-table: d.a, sink-table: o.t}, {source-table: d.a, sink-table: o.s}]'),
  route_from_yaml('[{source-table: d.a, sink-table: o.t}, {source-table: d.a, sink-table: o.r}]'))
  FROM '\*\*Old sinks[^\n]*');

\pset format unaligned
\pset tuples_only on

\set file 'source:\n  type: mysql\n  password: hunter2\n  tables: db.\\.*\nsink:\n  type: doris\n  password: hunter2\nroute:\n  # shards\n  - source-table: db.t_\\d+\n    sink-table: ${ODS}.t\npipeline:\n  route-mode: FIRST_MATCH\n'
SELECT jsonb_pretty(route_from_yaml(:'file'));
SELECT route_resolve('db.t_1', route_from_yaml(:'file', '{"ODS": "ods"}'));

-- As people save and paste it
SELECT route_from_yaml(variant) = route_from_yaml(:'file')
FROM unnest(ARRAY[replace(:'file', E'\n', E'\r\n'), U&'\FEFF' || :'file',
                  '    ' || replace(:'file', E'\n', E'\n    '), :'file' || E'---\nkind: Job']) variant;
SELECT route_resolve('db.b', route_from_yaml(yaml)) FROM unnest(ARRAY[
  '[{source-table: db.b, "sink-table": ''o.t''}]',
  E'route:\n- source-table: >-\n    db.a,\n    db.b\n  sink-table: o.t',
  E'apiVersion: v1\nkind: ConfigMap\ndata:\n  job.yaml: |\n    route:\n      - source-table: db.b\n        sink-table: o.t']) yaml;

-- What is ambiguous is refused, with the line
SELECT route_from_yaml(E'route:\n\t- source-table: a');
SELECT route_from_yaml(E'x: &a db.t\nroute:\n  - source-table: *a\n    sink-table: o.t');
SELECT route_from_yaml(E'route:\n  - source-table: a\n    sink-table: o.#\n    replace-symbol: #');
SELECT route_from_yaml(E'route:\n  - source-table: a\n    sink-table: b\n    source-table: c\n    sink-table: d');
SELECT route_from_yaml(E'route:\n  - source-table: "db.\\.*"\n    sink-table: b');
SELECT route_from_yaml(E'source:\n  password: "hunter2\nroute: []');
\echo :SQLSTATE
SELECT route_from_yaml('route: []', '[]');
SELECT route_from_yaml(NULL) IS NULL, route_from_yaml('route: []', NULL) IS NULL;

-- A whole file is checked from the stored value, which holds no credential
\set whole 'source:\n  type: mysql\n  hostname: db\n  username: cdc\n  pasword: hunter2\n  tables: a.b\n  tables: a.c\nsink:\n  type: dorris\n  fenodes: http://cdc:hunter2@fe:8030\ntransform:\n  - source-table: a.c\n    primary-key: id\n'
SELECT route_from_yaml(:'whole')::text LIKE '%hunter2%', route_from_yaml(:'whole') #>> '{sink,fenodes}';
SELECT severity, code, line, message, details ->> 'suggestion'
FROM route_lint(route_from_yaml(:'whole'), version => '3.5');
-- What 0.1.0 did not store is not missing
SELECT count(*) FROM route_lint('{"source": {"_line": 1, "type": "mysql", "tables": "a.b"},
  "sink": {"_line": 6, "type": "doris"}, "transform": []}')
WHERE severity <> 'info';

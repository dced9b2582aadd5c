-- Findings on sinks, on settings and on the shape of the rules. Patterns are in lint_patterns.sql.
\pset format unaligned
\pset fieldsep '  '
\pset tuples_only on

CREATE FUNCTION pg_temp.rule(pattern text, sink text, symbol text) RETURNS jsonb LANGUAGE sql
RETURN jsonb_build_object('source-table', pattern, 'sink-table', sink, 'replace-symbol', symbol);

CREATE FUNCTION pg_temp.complaints(rules jsonb, version text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(code, ' ') FROM route_lint(rules, version => version)
        WHERE severity <> 'info' AND code <> 'suffix_leak');

-- Each mistake; and where app.t_1 goes once the hint's details are laid over the rule
SELECT version, sink, code, hint,
       CASE WHEN fix <> '{}' THEN route_resolve('app.t_1', rule || fix, version => version)::text
              || coalesce(' BUT ' || pg_temp.complaints(rule || fix, version), '') ELSE '-' END
FROM (VALUES
  (1, '3.7', 'app.\.*', 'ods.<>', NULL), (2, '3.5', 'app.\.*', 'ods.{table}', NULL),
  (3, '3.7', 'app.\.*', 'ods.{{table}}', NULL), (4, '3.7', 'app.\.*', 'ods.%s', NULL),
  (5, '3.7', '(app).\.*', 'ods.$1_<>', NULL), (6, '3.7', 'app.\.*', 'ods.<name>', '<>'),
  (7, '3.7', 'app.\.*', 'ods.all', '<>'), (8, '3.7', 'app.\.*', 'ods.t', ''),
  (9, '3.7', 'app.\.*', '${ODS}.t', NULL), (10, '3.5', 'app.\.*', '${ods}.<>', '<>'),
  (11, '3.7', 'app.\.*', 'ods.${table}', NULL), (12, '3.1', 'app.\.*', 'ods.<>', NULL),
  (20, '3.7', '(app).\.*', 'ods.$1_<>', '<>'), (21, '3.7', 'app.t_(\d)', 'ods.<>_$1', '<>'),
  (22, '3.7', 'app.(?<t>\.*)', 'ods.${t}', '<>'), (23, '3.5', '(app).\.*', 'ods.$1_<>', '<>'),
  (30, '3.7', 'app.(\.*)', 'ods.$2', NULL), (31, '3.7', 'app.\.*', 'ods.$1', NULL),
  (32, '3.7', 'app.(\.*)', 'ods.${1}', NULL), (33, '3.7', 'app.(?<t>\.*)', 'ods.${u}', NULL),
  (34, '3.7', 'app.\.*', 'ods.a$b', NULL), (35, '3.7', 'app.\.*', 'ods.a\', NULL),
  (36, '3.7', 'app.(\.*)', 'ods.\1', NULL), (37, '3.7', 'app.\.*', 'ods.\.*', NULL),
  (38, '3.5', 'app.\.*', 'ods.*', NULL), (39, '3.7', 'app.\.*', 'ods.x_.*', NULL),
  (40, '3.1', 'app.\.*', 'ods.\.*', NULL), (41, '3.7', 'app.t_\d', 'ods.t_\d', NULL),
  (42, '3.7', 'app.t_\d', 'ods.t_[0-9]', NULL), (43, '3.7', 'app.\.*', 'a.t,b.t', NULL),
  (44, '3.0', 'app.\.*', 'a.b.c.d', NULL), (45, '3.7', 'app.\.*', 'a.b.$0', NULL),
  (46, '3.5', 'app.\.*', 'a.b.c.<>', '<>'), (47, '3.7', 'app.\.*', 'ods.', NULL),
  (48, '3.5', 'app.\.*', 'a..t', NULL), (49, '3.7', 'app.\.*', '', NULL),
  (50, '3.5', 'app.(\.*)', 'ods.$1', NULL), (51, '3.5', 'app.t_(\d)', 'ods.t$1', NULL),
  (52, '3.1', 'app.\.*', 'ods.<>', '<>'), (53, '3.5', 'app.\.*', 'ods.a\$b', NULL),
  (54, '3.7', 'app.\.*', 'ods.(a|b)', NULL)
) AS m (n, version, pattern, sink, symbol),
  pg_temp.rule(pattern, sink, symbol) AS rule, route_lint(rule, version => version) AS f,
  LATERAL (SELECT f.details - '{key, variable}'::text[] AS fix) AS d
WHERE severity <> 'info'
ORDER BY n;

-- Correct rules: no row
SELECT version, pattern, sink, complaints
FROM (VALUES
  ('3.0', 'app.t', 'ods.t', NULL), ('3.0', 'app.t', 'topic', NULL),
  ('3.0', 'app.t', 'lake.ods.t', NULL), ('3.0', 'app.t', 'ods.订单-2024', NULL),
  ('3.2', 'app.\.*', 'ods.<>', '<>'), ('3.2', 'app.\.*', 'ods.${table}', '${table}'),
  ('3.2', 'app.\.*', 'ods.$1', '$1'), ('3.2', 'app.\.*', 'ods.*', '*'),
  ('3.2', 'app.\.*', '<>.<>', '<>'), ('3.2', 'app.\.*', 'ods.<>$x', '<>'),
  ('3.0', 'app.t', 'ods.a|b', NULL),
  ('3.2', 'app.\.*', 'ods.{}', '{}'), ('3.6', 'app.(\.*)', 'ods.$1', NULL),
  ('3.6', '(a\d).(\.+)', '$1.$2_$10', NULL), ('3.6', 'app.(?<T>\.+)', 'ods.${T}', NULL),
  ('3.6', 'app.t', 'ods.t\$1', NULL), ('3.6', 'app.t', 'ods.\${X}', NULL),
  ('3.6', 'app.t', 'ods\.t', NULL), ('3.6', 'app.t', 'lake.$0', NULL),
  ('3.6', 'app.(t)', 'ods.$1\0', NULL), ('3.6', '(db.)?(app).(t)', 'x.$2.$3', NULL)
) AS m (since, pattern, sink, symbol), unnest('{3.0, 3.1, 3.2, 3.5, 3.6, 3.7}'::text[]) AS version,
  pg_temp.complaints(pg_temp.rule(pattern, sink, symbol), version) AS complaints
WHERE version >= since AND complaints IS NOT NULL;

-- Every bad rule is a row, with its line
SELECT route_from_yaml($$
source:
  type: mysql
  tables: app.(t
route:
  - source-table: app.(a
    sink-table: ods.a
  - source-table: app.b
  - source-table: app.c
    sink-table: ods.c
    replace_symbol: <>
  - source-table: ${DB}.d
    sink-table: ods.d
  - source-table: app.\X
    sink-table: ods.$
  - source-table: app.e
    sink-table: ods.e
pipeline:
  route-mode: first
sinks:
  type: doris
$$) AS rules \gset
SELECT severity, code, rule_no, line, message, hint, details FROM route_lint(:'rules', version => '3.7')
WHERE severity <> 'info';
SELECT severity, code, rule_no, line, message, hint FROM route_lint(:'rules', version => '3.5')
WHERE code = 'ignored_setting';

-- Shapes that are no rules
SELECT code, rule_no, message FROM route_lint('[1, {"source-table": []}]') WHERE code <> 'not_checked';
SELECT code, message
FROM unnest('{null, 1, "{\"routes\": [{\"sink-table\": \"a\"}]}", "{\"route\": {}}", [], "{}"}'::jsonb[]) AS rules,
     route_lint(coalesce(rules, 'null'))
WHERE code <> 'not_checked';

-- A mode is reported only where ignoring it changes something
SELECT version, mode, (SELECT string_agg(code, ' ') FROM route_lint('[]', mode, version) WHERE code <> 'not_checked')
FROM unnest('{3.1, 3.5, 3.6}'::text[]) AS version, unnest('{ALL_MATCH, FIRST_MATCH}'::text[]) AS mode
ORDER BY 1, 2;

-- Source options, by type and version
SELECT version, coalesce(code || ': ' || message, 'clean')
FROM (VALUES
  (1, '3.0', '{"type": "mysql", "tables": "a.t", "tables.exclude": "a.u"}'),
  (2, '3.1', '{"type": "mysql", "tables": "a.t", "tables.exclude": "a.u"}'),
  (3, '3.7', '{"type": "oracle", "tables": "A.T", "tables.exclude": "A.U"}'),
  (4, '3.5', '{"type": "postgres", "tables": "d.s.t", "table-id.include-database": true}'),
  (5, '3.6', '{"type": "postgres", "tables": "d.s.t", "table-id.include-database": "maybe"}'),
  (6, '3.6', '{"type": "postgres", "tables": "d.s.t, d.\\.*.u", "tables.exclude": "s.x"}'),
  (7, '3.6', '{"type": "postgres", "tables": "s.t"}'),
  (8, '3.6', '{"type": "postgres", "tables": "d.s.t,e.s.t"}'),
  (9, '3.7', '{"type": "sqlserver", "tables": "d\\d.s.t"}'),
  (10, '3.3', '{"type": "mysql", "tables": "a.t,a.u", "scan.binlog.newly-added-table.enabled": true}'),
  (11, '3.3', '{"type": "mysql", "tables": "a.*", "scan.binlog.newly-added-table.enabled": true}'),
  (12, '3.7', '{"type": "mysql", "tables": "${DB}.t"}'),
  (13, '3.7', '{"type": "values"}')
) AS s (n, version, source)
LEFT JOIN route_lint(jsonb_build_object('source', source::jsonb), version => version)
  ON details ->> 'check' IS DISTINCT FROM 'tables'
ORDER BY n;

-- Bad arguments still raise, and so does NULL, since no rows would read as clean
SELECT * FROM route_lint('[]', 'sometimes');
SELECT * FROM route_lint('[]', version => '4');
SELECT count(*) FROM route_lint(NULL);

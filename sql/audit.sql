-- route_audit: each code from the inventory, with a guilty and a clean case.
\pset format unaligned
\pset fieldsep '  '
\pset tuples_only on
\pset null -

CREATE FUNCTION pg_temp.audit(tables text[], yaml text, version text = '3.7', mode text = 'PIPELINE')
RETURNS SETOF text LANGUAGE sql
BEGIN ATOMIC
  SELECT concat_ws(E'\n    ', concat_ws(' ', severity, code, 'rule ' || rule_no, 'line ' || line,
                                        table_id, '-> ' || sink_table), message, hint, details)
  FROM route_audit(tables, route_from_yaml(yaml), mode, version)
  WHERE code NOT IN ('suffix_leak', 'overlap', 'shadowed', 'unproven', 'not_checked');
END;

-- A correct pipeline has no finding, on any version and with any sink
SELECT version, type, finding
FROM unnest('{3.2, 3.5, 3.6, 3.7}'::text[]) AS version,
     unnest('{doris, starrocks, paimon, kafka, iceberg, hudi, fluss, oceanbase, maxcompute, elasticsearch, values}'::text[]) AS type,
     pg_temp.audit('{app_1.orders, app_1.orders_1, app_2.orders_2024_01, app_2.orders7, crm.lead, crm.x_bak, log.t}', $$
source: {type: mysql, tables: 'app_\d+.\.*, crm.\.*', tables.exclude: \.*.\.*_bak}
route:
  - {source-table: app_\d+.orders\.*, sink-table: ods.orders}
  - {source-table: crm.\.*, sink-table: ods.crm_<>, replace-symbol: <>}
sink: {type: $$ || type || '}', version) AS finding;

-- nothing_selected, and no unused_rule after it
SELECT pg_temp.audit('{app.t}', '{source: {tables: ap.t}, route: [{source-table: app.t, sink-table: o.t}]}');
SELECT pg_temp.audit('{x.public.t}', 'source: {type: postgres, tables: shop.public.t}');
SELECT pg_temp.audit('{NULL, ""}', 'route: []');

-- route_error: the audit goes on, and a rule that fails is not also unused
SELECT pg_temp.audit(ARRAY['a.b.c.d', 'app."x.y"', 'app.t', 'app.u'], $$
- {source-table: 'app.(t)(x)?', sink-table: $2.$2.$2}
- {source-table: app.t, sink-table: o.t}
- {source-table: app.u, sink-table: o.u}
$$);

-- unrouted: info without rules; else the nearest rule
SELECT pg_temp.audit('{shop.public.t}', 'source: {type: postgres, tables: shop.public.t}');
SELECT table_id, details ->> 'nearest_rule'
FROM route_audit('{app.ordres, app.user_x, ap.orders, svc2.b, svc10.b, x.event_log}', route_from_yaml($$
- {source-table: app.orders, sink-table: o.a}
- {source-table: app.user_\d+, sink-table: o.b}
- {source-table: svc1.a, sink-table: o.c}
- {source-table: svc2.a, sink-table: o.d}
- {source-table: svc10.a, sink-table: o.e}
- {source-table: \.*.events_log, sink-table: o.f}
$$)) WHERE code = 'unrouted';

-- Where a slip explains it, unrouted and unused_rule suggest a pattern, which routes the table
SELECT version, pattern, code, hint,
       (SELECT p.status FROM route_plan(ARRAY[id], jsonb_set(rules, '{route, 0, source-table}',
          details -> 'source-table'), version => version) AS p)
FROM (VALUES
  (1, '3.7', 'app.order.*', 'app.order_1', '{}'), (2, '3.5', 'app\.*', 'app.t', '{}'),
  (3, '3.5', 'app.order_*', 'app.order_1', '{}'), (4, '3.7', 'app.a,b', 'app.b', '{}'),
  (5, '3.6', 'app.a|b', 'app.b', '{}'), (6, '3.6', 'app.t', 'APP.T', '{}'),
  (7, '3.0', 'orders', 'app.orders', '{}'),
  (8, '3.7', 'shop.public.t', 'shop.public.t', '{"type": "postgres", "tables": "shop.public.t"}'),
  (9, '3.7', 'dbo.t', 'dbo.t', '{"type": "sqlserver", "tables": "shop.dbo.t"}')
) AS s (n, version, pattern, id, source),
  jsonb_build_object('source', source::jsonb, 'route', jsonb_build_array(
    jsonb_build_object('source-table', pattern, 'sink-table', 'o.t'))) AS rules,
  route_audit(ARRAY[id], rules, version => version)
WHERE code IN ('unrouted', 'unused_rule', 'case_mismatch')
ORDER BY n, code;

-- case_mismatch on every version, but only for a rule that would apply
SELECT version, mode, table_id, rule_no, message
FROM unnest('{3.5, 3.6, 3.7}'::text[]) AS version, unnest('{ALL_MATCH, FIRST_MATCH}'::text[]) AS mode,
     route_audit('{crm.Lead, crm.Note, crm.user}', route_from_yaml($$
- {source-table: crm.Lead, sink-table: o.a}
- {source-table: crm.lead, sink-table: o.b}
- {source-table: 'crm.(?i)note', sink-table: o.c}
- {source-table: crm.USER, sink-table: o.d}
$$), mode, version)
WHERE code = 'case_mismatch' ORDER BY 1, 2, 3;

-- unused_rule says why
SELECT pg_temp.audit('{app.t, log.t}', $$
source: {tables: app.\.*}
route:
  - {source-table: app.\.*, sink-table: o.a}
  - {source-table: app.t, sink-table: o.b}
  - {source-table: log.t, sink-table: o.c}
  - {source-table: pay.t, sink-table: o.d}
$$, mode => 'FIRST_MATCH');

-- duplicate_delivery and fan_out; under first match, neither
\set thrice '[{source-table: app.t, sink-table: o.a}, {source-table: app.t, sink-table: o.b}, {source-table: app.t, sink-table: o.a}]'
SELECT pg_temp.audit('{app.t}', :'thrice');
SELECT code FROM route_audit('{app.t}', route_from_yaml(:'thrice'), 'FIRST_MATCH')
WHERE code IN ('duplicate_delivery', 'fan_out');

-- mixed_merge: one row for the sink; digits and letter case do not count
SELECT pg_temp.audit('{a.lead_1, a.lead_2, a.lead_source, a.note, b.Ünit1, b.ünit_22}', $$
- {source-table: a.\.*, sink-table: o.a}
- {source-table: b.\.*, sink-table: o.b}
$$);

-- A sink's tables are all counted, also where families and sinks alternate
SELECT code, table_id, sink_table, details
FROM route_audit('{a.p_1, a.q_1, a.x_1, b.p_2, b.p_3, b.q_2, b.x_2, c.r, o.all, o.x}', route_from_yaml($$
- {source-table: '[abc].[pqr]\.*', sink-table: o.all}
- {source-table: '[ab].x\.*', sink-table: o.x}
$$))
WHERE code IN ('mixed_merge', 'sink_collision');

-- sink_collision: an unrouted table in a sink, names that differ in case, one name downstream
SELECT f FROM pg_temp.audit('{app.t, ods.t}', '- {source-table: app.t, sink-table: ods.t}') AS f
WHERE f NOT LIKE 'warning unrouted%';
SELECT type, sink_table, message
FROM unnest('{values, doris, kafka, maxcompute}'::text[]) AS type,
     route_audit('{s.a, s.b, s.c, s.d, s.e, s.f}', route_from_yaml($$
route:
  - {source-table: s.a, sink-table: o.t}
  - {source-table: s.b, sink-table: o.T}
  - {source-table: s.c, sink-table: x.o.u}
  - {source-table: s.d, sink-table: y.o.u}
  - {source-table: s.e, sink-table: p.q_v}
  - {source-table: s.f, sink-table: p_q.v}
sink: {type: $$ || type || '}'))
WHERE code = 'sink_collision';

-- sink_name: once for each sink, routed or not
SELECT f FROM pg_temp.audit('{app.t_1, app.t_2, app.U}', $$
route: [{source-table: app.t_\d, sink-table: ods.Orders}]
sink: {type: elasticsearch}
$$) AS f WHERE f NOT LIKE 'warning unrouted%';

-- unused_selector: a slip in one entry of each list, beside sound entries
SELECT pg_temp.audit('{shop.bill, shop._bill_gho, billing.invoice}', $$
source:
  type: mysql
  tables: shop.\.*,biling.\.*
  tables.exclude: \.*.\.*_bak,_bill_gho
sink:
  type: kafka
  sink.tableId-to-topic.mapping: shop.bill:bills;ods._\.*:rest
route: [{source-table: shop.\.*, sink-table: ods.<>, replace-symbol: <>}]
$$);

-- nothing_routed, altered_id and later_tables
SELECT f FROM pg_temp.audit('{public.t_1, public.t_2, public.t$3}', $$
source: {type: postgres, tables: app.public.\.*}
route: [{source-table: public.t_*, sink-table: ods.t}]
$$) AS f WHERE f !~ '^warning (unrouted|unused_rule)';

-- mixed_merge: a dated copy, and a name that unrelated databases share
SELECT pg_temp.audit('{crm.users, crm.leads, pay.users, pay.t_1, pay.t_2, pay.t_1_20240101}', $$
- {source-table: '(?:crm|pay).([a-z]+)[_0-9]*', sink-table: ods.$1}
$$);

-- Bad rules are rows. The rest is audited, and what follows from them alone is left out or info.
SELECT severity, code, rule_no, table_id
FROM route_audit('{a.order_1, b.t, c.t, d.t, e.t}', route_from_yaml($$
- {source-table: a.order.*, sink-table: o.a}
- {source-table: b.(t, sink-table: o.b}
- {source-table: c.t}
- {source-table: d.t, sink-table: o.d}
$$), version => '3.5') WHERE code <> 'not_checked';
SELECT code FROM route_audit('{a.t, a.u}', '{"route": {"source-table": "a.t", "sink-table": "o.t"}}')
WHERE code <> 'not_checked';
SELECT code FROM route_audit('{a.t, a.u}', route_from_yaml(
  '{source: {tables: a.*}, route: [{source-table: a.t, sink-table: o.t}]}'), version => '3.7')
WHERE code <> 'not_checked';
SELECT code FROM route_audit('{a.t}', route_from_yaml(
  '{pipeline: {route-mode: some}, route: [{source-table: a.t, sink-table: o.t}]}'), version => '3.7')
WHERE code <> 'not_checked';

-- Bad arguments raise, and so does NULL, since no rows would read as clean
\set VERBOSITY terse
SELECT * FROM route_audit('{a.t}', '[]', 'sometimes');
SELECT * FROM route_audit('{a.t}', '[]', version => '4');
SELECT count(*) FROM route_audit(NULL, '[1]');
SELECT count(*) FROM route_audit('{a.t}', NULL);

-- suffix_leak, overlap, shadowed and unproven: what route_lint proves from the rules alone.
\pset format unaligned

CREATE FUNCTION pg_temp.rules(VARIADIC patterns text[]) RETURNS jsonb LANGUAGE sql
RETURN (SELECT jsonb_agg(jsonb_build_object('source-table', p, 'sink-table', 'o.t') ORDER BY n)
        FROM unnest(patterns) WITH ORDINALITY AS u(p, n));

CREATE FUNCTION pg_temp.proofs(rules jsonb, mode text DEFAULT 'ALL_MATCH', version text DEFAULT '3.7')
RETURNS TABLE (severity text, code text, rule_no int, table_id text, details jsonb) LANGUAGE sql
AS $$SELECT severity, code, rule_no, table_id, details FROM route_lint(rules, mode, version)
     WHERE code IN ('suffix_leak', 'overlap', 'shadowed', 'unproven')$$;

-- A leak is a warning on 3.6, and news of it elsewhere.
\x on
SELECT * FROM route_lint(route_from_yaml($$
route:
  - source-table: db.t_([1-9]|1[0-6])
    sink-table: o.all
$$), version => '3.6') WHERE code <> 'not_checked';
\x off
SELECT v, severity, message
FROM unnest('{3.0,3.5,3.7}'::text[]) v, route_lint(pg_temp.rules('db.t_\d+?'), version => v)
WHERE code <> 'not_checked';

-- Each example is routed on both versions, by the rule and by the hint's pattern.
SELECT pattern, sink, f.code, f.table_id, f.details ->> 'sink_3_6' AS "3.6",
       f.details ->> 'sink_3_7' AS "3.7", f.details ->> 'source-table' AS mended,
       (SELECT bool_and(t.sink_table IS NOT DISTINCT FROM f.details ->> 'sink_3_7')
        FROM unnest('{3.6,3.7}'::text[]) v,
             route_targets(f.table_id, rule || jsonb_build_object('source-table', f.details -> 'source-table'),
                           version => v) t) AS works
FROM (VALUES
  (1, 'db.t_([1-9]|1[0-6])', 'o.t_$1_x'),
  (2, 'db.t_([1-9]|1[0-6])', 'o.all'),
  (3, 'db.t_([1-9]|1[0-6])', 'o.t_$1'),
  (4, 'db.t_(1[0-6]|[1-9])', 'o.all'),
  (5, 'db.order,db.order_item', 'o.t'),
  (6, 'db.t_\d+?', 'o.t'),
  (7, '\.*', 'o.t'),
  -- The rest of the id is matched again; or it lands where it belongs.
  (8, 'db.(\.+?)', 'o.$1'),
  (9, 'db.(\w+?)', 'o.$1'),
  (10, 'db.(t)_(\d+?)', 'o.$1$2'),
  (11, 'db.(t)_(\d+?)', 'o.$2$1'),
  (12, '(\.*)', '$1'),
  -- A failure on one side is a difference; on both it is not.
  (13, 'db.a|db.a.b', 'x.y.z'),
  (14, 'db.t_\d+?', 'o.$2'),
  -- "$" also holds before a final line break.
  (15, 'db.t_\d+?$', 'o.t'),
  (16, '(?i)(?:db.t,db.t_x)$', 'o.t'),
  (17, '(?-i)^db.t_\d+?\b', 'o.t'),
  (18, 'db.(t|t\n)$', 'o.t'),
  -- Letter case alone is no leak.
  (19, 'db.([a-z]*)(\w*)', 'o.$1_$2'),
  (20, '商城.订单(|_旧)', 'o.t'),
  -- Lookaround leaves the question open only where it matters.
  (21, '(?!tmp)\w+.orders', 'o.t'),
  (22, 'db.(?!tmp)\w+?', 'o.t'),
  (23, 'db.(?!tmp)\w+$', 'o.t'),
  (24, 'db.(?!tmp)\w+', 'o.t')
) AS c(n, pattern, sink)
CROSS JOIN jsonb_build_object('source-table', pattern, 'sink-table', sink) AS rule
LEFT JOIN pg_temp.proofs(rule, version => '3.6') f ON true
ORDER BY n;

-- A rule with replace-symbol never leaks, and a refused rule is passed over.
SELECT * FROM pg_temp.proofs('[{"source-table": "db.t_(", "sink-table": "o.t"},
  {"source-table": "db.t_\\d+?", "sink-table": "o.<>", "replace-symbol": "<>"}]', 'FIRST_MATCH', '3.6');

-- Overlap, and shadowing by several rules together.
\x on
SELECT * FROM route_lint(pg_temp.rules('app.order_\d+', 'app.\.*_7')) WHERE code <> 'not_checked';
SELECT * FROM route_lint(pg_temp.rules('app.t_[0-4]', 'app.u', 'app.t_[5-9]', 'app.t_\d'), 'FIRST_MATCH')
WHERE code = 'shadowed';
\x off
SELECT * FROM pg_temp.proofs(pg_temp.rules('app.t_[0-4]', 'app.t_[5-8]', 'app.t_\d'), 'FIRST_MATCH');
SELECT message FROM route_lint(pg_temp.rules('a.b.c.d'), 'FIRST_MATCH') WHERE code = 'shadowed';
-- "\." takes no line break, and "[^_]" does.
SELECT code FROM pg_temp.proofs(pg_temp.rules('db.\.+', 'db.[^_]'), 'FIRST_MATCH');

-- Each version's letter case, mode and way of matching.
SELECT patterns, v, string_agg(code || ' ' || table_id, ', ') AS found
FROM (VALUES (1, '{db.T,db.t}'::text[]), (2, '{db.a|b,db.b}'), (3, '{x.public.t,y.public.t}'),
             (4, '{a.t,b.t}')) AS c(n, patterns)
CROSS JOIN unnest('{3.1,3.5,3.6,3.7}'::text[]) v
LEFT JOIN pg_temp.proofs(pg_temp.rules(VARIADIC patterns), 'FIRST_MATCH', v) ON true
GROUP BY n, patterns, v ORDER BY n, v;

-- Five overlaps are listed for a rule, and the last says if there are more.
SELECT rule_no, count(*), max(message) FILTER (WHERE details ? 'capped') AS capped
FROM route_lint(pg_temp.rules(VARIADIC array_fill('db.t'::text, '{7}'))) WHERE code = 'overlap'
GROUP BY rule_no ORDER BY rule_no;

-- What is left open says why.
SELECT rule_no, message, details
FROM route_lint(pg_temp.rules('db.(?!tmp)\w+$', 'db.tmp', 'db.u'), 'FIRST_MATCH', '3.7')
WHERE code <> 'not_checked';
SELECT p, details
FROM unnest(ARRAY['db.(\w+)_\1', 'db.(?>t+)', 'db.t++', 'db.\.*a\.{30}b?']) p, pg_temp.proofs(pg_temp.rules(p));

-- Many rules and long lists are decided.
SELECT code, count(*) FROM pg_temp.proofs(pg_temp.rules(VARIADIC
  ARRAY(SELECT '\.*_db_\d+.t' || n || '_(\d+)' FROM generate_series(1, 1000) n) || '\.+'::text), 'FIRST_MATCH')
GROUP BY code;
SELECT code, table_id, hint, length(details ->> 'source-table')
FROM route_lint(pg_temp.rules((SELECT string_agg('db.t' || n, ',' ORDER BY n) FROM generate_series(1, 5000) n)),
                version => '3.7')
WHERE code <> 'not_checked';

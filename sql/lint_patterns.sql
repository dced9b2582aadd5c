-- Findings on table patterns, and the spellings that their hints suggest.
\pset format unaligned
\pset fieldsep '  '
\pset tuples_only on

CREATE FUNCTION pg_temp.rule(pattern text) RETURNS jsonb LANGUAGE sql
RETURN jsonb_build_object('source-table', pattern, 'sink-table', 'ods.t');

-- Errors and warnings, apart from what is proved
CREATE FUNCTION pg_temp.complaints(rules jsonb, version text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(code || CASE severity WHEN 'error' THEN '!' ELSE '' END, ' ')
        FROM route_lint(rules, version => version)
        WHERE severity <> 'info' AND code NOT IN ('suffix_leak', 'shadowed'));

-- Each mistake, with a table that it was meant for
CREATE TEMP TABLE mistake (n serial, pattern text, meant text);
INSERT INTO mistake (pattern, meant) VALUES
  ('app.order.*', 'app.order_1'), ('app.*', 'app.t'), ('app.+', 'app.t'), ('app..*', 'app.t'),
  ('app.(.*)', 'app.t'), ('app(.*)', 'app.t'), ('app\..*', 'app.t'), ('app\.(.+)', 'app.t'),
  ('.*', 'app.t'), ('.*.*', 'app.t'), ('.*\..*', 'app.t'), ('.*.orders', 'app.orders'),
  ('app_.*.t_.*', 'app_1.t_2'), ('app_\d+.*', 'app_1.t'), ('app.*_log', 'app.a_log'),
  ('app.t_.{2}', 'app.t_ab'), ('app.t.?', 'app.t1'), ('app[.].*', 'app.t'),
  ('a.*|b.*', 'b.t'), ('a.t, b.*', 'b.t'), ('app.\\.*', 'app.t'), ('app.t_\\d+', 'app.t_1'),
  ('app\.*', 'app.t'), ('app\.+', 'app.t'), ('app(\.*)', 'app.t'), ('app\.orders', 'app.orders'),
  ('app\.\.*', 'app.t'), ('app_\d+\.t_\d+', 'app_1.t_2'), ('(a|b)\.(t|u)', 'b.u'),
  ('\.*\.orders', 'app.orders'), ('a\.t|b\.u', 'b.u'), ('a.t,b\.*', 'b.u'),
  ('db\.public\.t', 'db.public.t'),
  ('app.t_\d{1,2}', 'app.t_12'), ('app.t_\d{2,}', 'app.t_123'), ('app.t_\d{1, 2}', 'app.t_12'),
  ('app.t_\d{,2}', 'app.t_12'), ('app.t_\d{1\,2}', 'app.t_12'), ('app.t(_\d){1,2}', 'app.t_1_2'),
  ('app.t_[a,b]', 'app.t_b'), ('app.t_[0-9, a-f]+', 'app.t_1f'), ('app.[^,]+', 'app.t'),
  ('app.t_\d{1,20}', 'app.t_1234567'), ('app\..{1,3}', 'app.abc'), ('app\.t_\d{1,2}', 'app.t_12');

-- The suggestion must route that table, and draw no complaint itself ("!" marks an error).
SELECT pattern, string_agg(version, ' ' ORDER BY version), complaints, suggested,
       CASE WHEN route_resolve(meant, pg_temp.rule(suggested), version => max(version)) = '{ods.t}'
                 AND route_resolve(meant, pg_temp.rule(suggested), version => min(version)) = '{ods.t}'
                 AND bool_and(pg_temp.complaints(pg_temp.rule(suggested), version) IS NULL)
            THEN 'works' ELSE 'DOES NOT WORK' END
FROM mistake, unnest('{3.0, 3.5, 3.7}'::text[]) AS version,
     pg_temp.complaints(pg_temp.rule(pattern), version) AS complaints,
     LATERAL (SELECT min(details ->> 'source-table') AS suggested
              FROM route_lint(pg_temp.rule(pattern), version => version)
              WHERE code NOT IN ('suffix_leak', 'shadowed')) AS s
GROUP BY n, pattern, meant, complaints, suggested
ORDER BY n, 2;

-- Correct on every version: no row
SELECT pattern, version, complaints
FROM unnest(ARRAY[
       'app.orders', 'app.\.*', 'app.\.+', 'app.order\.*', 'app.t\.x', 'app.t_\.', 'app.t_\.\.',
       'app.t\.?', 'app.t_\.{2}', 'app\.*.orders', 'app_\..t', '\.+.\.*', '\.*.\.*_bak',
       'db.public.\.*', 'db.\.*.t', 'app.(\.*)', 'app.(?<name>\.+)', 'a.t, b.u', '(a|b).(t|u)',
       'app.t_\d{2}', 'app.t_[0-9]+', 'app.[^_]+', 'app.t\$1', 'app.(?!tmp_)\.*', '(?i)app.t',
       '^app.t$', 'app.订单_\d+', 'app.a\\b', 'app.\Qa+b\E', 'orders']) AS pattern,
     unnest('{3.0, 3.1, 3.5, 3.6, 3.7}'::text[]) AS version,
     pg_temp.complaints(pg_temp.rule(pattern), version) AS complaints
WHERE complaints IS NOT NULL;

-- Correct on some versions only
SELECT pattern, version, coalesce(pg_temp.complaints(pg_temp.rule(pattern), version), 'clean'),
       (SELECT min(details ->> 'source-table') FROM route_lint(pg_temp.rule(pattern), version => version)
        WHERE severity <> 'info')
FROM unnest(ARRAY['\.*', '\.*_log', 'app_\.*', 'app.(a,b)', 'app.a\,b', 'app.a|b\.*', 'app[.]t',
                  'app.[^.]+', '\.*.\.*', 'app.app']) WITH ORDINALITY AS p (pattern, n),
     unnest('{3.0, 3.5, 3.7}'::text[]) AS version
ORDER BY n, version;

-- A second fault is reported beside the mistake, and no spelling is suggested
SELECT code, message, hint FROM route_lint(pg_temp.rule('app.(t.*')) WHERE code <> 'not_checked';

-- A count without its comma matches the same lengths, also on 3.6, which searches
SELECT count, min(n), max(n), count(*)
FROM unnest(ARRAY['{0,3}', '{2,7}', '{1,50}', '{3,}']) AS count,
     LATERAL (SELECT details FROM route_lint(pg_temp.rule('a.t\d' || count))
              WHERE code = 'comma_in_pattern' OFFSET 0) AS mended,
     generate_series(0, 60) AS n
WHERE route_resolve('a.t' || repeat('1', n), pg_temp.rule(details ->> 'source-table'), version => '3.6')
      = '{ods.t}'
GROUP BY 1 ORDER BY 2;

-- The source's type tells how many parts an id has
SELECT code, details FROM route_lint(route_from_yaml($$
source: {type: postgres, tables: shop.public.*, table-id.include-database: true}
route:
  - {source-table: shop.public.*, sink-table: ods.a}
  - {source-table: shop.sales\.*, sink-table: ods.b}
  - {source-table: shop.crm.lead\.*, sink-table: ods.c}
$$), version => '3.7') WHERE severity <> 'info';

-- The source's own patterns are read part by part on every version
SELECT severity, code, line, message, hint FROM route_lint(route_from_yaml($$
source:
  type: mysql
  tables: app\.*
  tables.exclude: app.t_\d{1,2}
$$)) WHERE code <> 'not_checked';

-- Of a long list, the hint shows the entry to change
SELECT code, hint, length(details ->> 'source-table')
FROM route_lint(pg_temp.rule(
  (SELECT string_agg('app.t' || n, ',') FROM generate_series(1, 5000) AS n) || ',log.*'), version => '3.7')
WHERE severity <> 'info';

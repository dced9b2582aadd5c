\pset format unaligned
\pset null -
-- Rules from "table>sink table>sink ...", for the tables db.a to db.e.
CREATE FUNCTION pg_temp.rules(moves text, sink text) RETURNS jsonb
RETURN jsonb_build_object('sink', jsonb_build_object('type', sink), 'route', (
  SELECT jsonb_agg(jsonb_build_object(
           'source-table', 'db.' || split_part(move, '>', 1), 'sink-table', split_part(move, '>', 2)))
  FROM string_to_table(moves, ' ') move));
CREATE FUNCTION pg_temp.plan(old text, new text, sink text DEFAULT NULL, existing text[] DEFAULT '{}')
RETURNS TABLE (action text, old_sink text, new_sink text, tables text[], statement text,
               stale boolean, savepoint_ok boolean, reason text)
BEGIN ATOMIC
  SELECT action, old_sink, new_sink, source_tables, statement, stale_data, savepoint_ok,
         substring(note FROM '^No rename: ([^.]*)')
  FROM route_migration_plan('{db.a,db.b,db.c,db.d,db.e}', pg_temp.rules(old, sink),
                            pg_temp.rules(new, sink), existing_sinks => existing);
END;

-- A chain, whatever the order of its tables; a cycle; and a spare name that is taken.
SELECT * FROM pg_temp.plan('a>o.x b>o.y c>o.w', 'a>o.y b>o.z c>o.x', existing => '{o.w,o.x,o.y}');
SELECT * FROM pg_temp.plan('a>o.x b>o.y c>o.z', 'a>o.y b>o.z c>o.x');
SELECT * FROM pg_temp.plan('a>o.x b>o.y c>o.route_spare_1', 'a>o.y b>o.x c>o.route_spare_1', existing => '{o.route_spare_2}');

-- Never onto a live name: one that is listed, merged away, retired, or in a chain that is stuck.
SELECT * FROM pg_temp.plan('a>o.x', 'a>o.y', existing => '{o.y,NULL,""}');
SELECT * FROM pg_temp.plan('a>o.x b>o.y c>o.z', 'a>o.y b>o.z c>o.z');
SELECT * FROM pg_temp.plan('a>o.x b>o.y b>o.z', 'a>o.y b>o.z');
SELECT * FROM pg_temp.plan('a>o.w b>o.x c>o.y', 'a>o.x b>o.y c>other.y');

-- Tables that do not move count as sources.
SELECT * FROM pg_temp.plan('a>o.x b>o.x', 'a>o.y b>o.x');
SELECT * FROM pg_temp.plan('a>o.x', 'a>db.b');
SELECT * FROM pg_temp.plan('a>o.x b>o.x', 'a>o.y b>o.z');
SELECT * FROM pg_temp.plan('a>o.x b>o.x b>o.y', 'a>o.y b>o.y');

-- Fan-out: a table is renamed once, and a name is given once.
SELECT * FROM pg_temp.plan('a>o.x', 'a>o.x a>o.y');
SELECT * FROM pg_temp.plan('a>o.w a>o.x', 'a>o.y a>o.z');
SELECT * FROM pg_temp.plan('a>o.x', 'a>other.y a>o.z');
-- A second delivery that ends moves nothing.
SELECT * FROM pg_temp.plan('a>o.x a>o.x', 'a>o.x');

-- Dialects, and names as the sink sees them.
SELECT sink, p.action, p.statement, p.reason
FROM unnest('{doris,paimon,oceanbase,kafka,unheard-of}'::text[]) sink, pg_temp.plan('a>o.x', 'a>o.y', sink) p;
SELECT * FROM pg_temp.plan('a>m.o.x', 'a>n.o.x', 'doris');
SELECT * FROM pg_temp.plan('a>m.o.x b>n.o.x', 'a>m.o.y b>n.o.x', 'doris');
SELECT * FROM pg_temp.plan('a>o.x', 'a>o.y', 'doris', '{catalog.o.y}');
SELECT * FROM pg_temp.plan('a>o.x', 'a>9.x', 'doris');
SELECT action, note FROM route_migration_plan('{db.a}', pg_temp.rules('a>o.x', 'doris'), pg_temp.rules('a>o.y', 'paimon'));

-- Names that differ only in letter case may be one table, as the audit says too.
SELECT * FROM pg_temp.plan('a>o.x', 'a>o.y', NULL, '{o.Y}');
SELECT * FROM pg_temp.plan('a>o.x', 'a>o.y', 'doris', '{o.Y}');
SELECT * FROM pg_temp.plan('a>o.x b>o.X', 'a>o.y b>o.X', 'doris');
SELECT * FROM pg_temp.plan('a>o.x b>o.z', 'a>o.y b>o.Y', 'doris');
SELECT * FROM pg_temp.plan('a>o.X', 'a>o.x', 'doris');
SELECT * FROM pg_temp.plan('a>o.É', 'a>o.é', 'doris');

-- A table that fails stays in the plan, and holds on to its old sink.
SELECT * FROM pg_temp.plan('a>o.x b>o.x', 'a>o.y b>o.$1');
SELECT * FROM pg_temp.plan('a>o.x b>o.$1', 'a>o.y b>o.y');
SELECT action, old_sink, source_tables, note FROM route_migration_plan('{a.b.c.d}', '[]', '[]');

-- Every column, and the notes.
\x on
SELECT * FROM route_migration_plan('{db.a,db.b,db.c,db.d,db.e,db.f,db.g,db.h,db.i}',
  pg_temp.rules('a>o.a b>o.b c>o.c d>o.d e>o.d f>o.f', NULL) || '{"source": {"tables": "db.[a-gi]"}}',
  pg_temp.rules('a>o.b b>o.a c>o.d d>o.d e>o.e f>other.f', NULL) || '{"source": {"tables": "db.[a-h]"}}',
  existing_sinks => '{o.d}');
\x off

SELECT count(*) FROM route_migration_plan('{db.a}', '[]', '[]');
SELECT count(*) FROM route_migration_plan('{}', '[]', '[]');
SELECT count(*) FROM route_migration_plan('{db.a}', '[]', pg_temp.rules('a>o.x', NULL), existing_sinks => NULL);
\set SHOW_CONTEXT never
SELECT * FROM route_migration_plan('{}', pg_temp.rules('(>o.x', NULL), '[]');
SELECT * FROM route_migration_plan('{}', '[]', pg_temp.rules('(>o.x', NULL));

-- Doris cannot have created the old table, unless it is listed.
SELECT existing, action, note LIKE '%refuses the old name%' AS doubted
FROM (VALUES ('{}'::text[]), ('{o.r_$1}')) AS v (existing),
     route_migration_plan('{db.a}', pg_temp.rules('a>o.r_$1', 'doris'), pg_temp.rules('a>o.r', 'doris'),
                          '3.5', existing_sinks => existing);

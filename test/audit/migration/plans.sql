-- Runs plans on real tables, and holds their actions against the sinks' sets of sources.

CREATE SCHEMA o;
CREATE SCHEMA p;

-- The tables that the schemas hold, each with the name that it was created under.
CREATE FUNCTION sink_tables() RETURNS TABLE (name text, born text)
BEGIN ATOMIC
  SELECT n.nspname || '.' || c.relname, obj_description(c.oid, 'pg_class')
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE n.nspname IN ('o', 'p') AND c.relkind = 'r';
END;

CREATE FUNCTION sources(tables text[], rules jsonb) RETURNS TABLE (sink text, ids text[])
BEGIN ATOMIC
  SELECT sink_table, array_agg(DISTINCT source_table) FROM route_plan(tables, rules)
  WHERE sink_table IS NOT NULL GROUP BY 1;
END;

-- The plan's actions in order, or an exception. PostgreSQL itself refuses a rename onto a live name.
CREATE FUNCTION run_plan(tables text[], old jsonb, new jsonb, existing text[]) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
  sink text; s record; before text[]; after text[]; actions text[] := '{}'; undos text[] := '{}';
  covered text[] := '{}';
BEGIN
  FOR sink IN SELECT x.sink FROM sources(tables, old) x UNION SELECT unnest(existing) LOOP
    EXECUTE format('CREATE TABLE %1$I.%2$I (); COMMENT ON TABLE %1$I.%2$I IS %3$L',
                   split_part(sink, '.', 1), split_part(sink, '.', 2), sink);
  END LOOP;

  FOR s IN SELECT * FROM route_migration_plan(tables, old, new, existing_sinks => existing) LOOP
    actions := actions || s.action;
    ASSERT s.step = cardinality(actions), 'steps are numbered in order';
    ASSERT (s.statement IS NOT NULL) = (s.action = 'rename'), 'only renames have statements';
    covered := covered || ARRAY(SELECT (t, s.old_sink, s.final_sink)::text FROM unnest(s.source_tables) t);
    after := (SELECT ids FROM sources(tables, new) x WHERE x.sink = s.final_sink);
    before := (SELECT ids FROM sources(tables, old) x WHERE x.sink = s.old_sink);
    IF s.action = 'rename' THEN
      EXECUTE s.statement;
      undos := s.undo || undos;
      ASSERT after = (SELECT x.ids FROM sink_tables() t JOIN sources(tables, old) x ON x.sink = t.born
                      WHERE t.name = s.new_sink), 'a renamed table has the sources of its new name';
    ELSIF s.action = 'reload' THEN
      ASSERT before = after, 'a reload is one to one';
      ASSERT split_part(s.old_sink, '.', 1) <> split_part(s.new_sink, '.', 1)
          OR lower(s.new_sink) IN (SELECT lower(name) FROM sink_tables()) OR s.note LIKE '%letter case%'
          OR (s.old_sink, s.old_sink) NOT IN (SELECT * FROM sink_tables()), 'a rename was possible';
    ELSIF s.action = 'merge' THEN
      ASSERT before <@ after AND before <> after, 'all sources of a merged sink join others';
    ELSIF s.action = 'split' THEN
      ASSERT NOT before <@ after OR before && (SELECT ids FROM sources(tables, new) x WHERE x.sink = s.old_sink),
             'some sources of a split sink stay, or go elsewhere';
    END IF;
    ASSERT s.stale_data OR s.new_sink IS NULL OR s.new_sink <> ALL (existing)
        OR (s.new_sink, s.new_sink) NOT IN (SELECT * FROM sink_tables()), 'a listed target is stale';
  END LOOP;

  ASSERT NOT EXISTS (SELECT FROM sink_tables() WHERE name <> born
                     AND name NOT IN (SELECT x.sink FROM sources(tables, new) x)), 'no spare name is left';
  ASSERT NOT EXISTS (
    SELECT FROM route_diff(tables, old, new) d
    LEFT JOIN unnest(d.old_sinks) lost ON lost <> ALL (d.new_sinks)
    LEFT JOIN unnest(d.new_sinks) gained ON gained <> ALL (d.old_sinks)
    WHERE coalesce(lost, gained) IS NOT NULL AND (d.source_table, lost, gained)::text <> ALL (covered)
  ), 'every move is in a step';

  FOREACH sink IN ARRAY undos LOOP EXECUTE sink; END LOOP;
  ASSERT NOT EXISTS (SELECT FROM sink_tables() WHERE name <> born), 'undo restores every name';
  FOR sink IN SELECT name FROM sink_tables() LOOP
    EXECUTE format('DROP TABLE %I.%I', split_part(sink, '.', 1), split_part(sink, '.', 2));
  END LOOP;
  RETURN actions;
END $$;

-- Rules that send o.t1, o.t2 and so on to these sinks.
CREATE FUNCTION rules_to(VARIADIC sinks text[]) RETURNS jsonb
RETURN (SELECT jsonb_agg(jsonb_build_object('source-table', 'o.t' || n, 'sink-table', sink))
        FROM unnest(sinks) WITH ORDINALITY s (sink, n));

-- Few names, so that chains, cycles and clashes are common.
CREATE FUNCTION random_name() RETURNS text VOLATILE
RETURN ('{o.a,o.b,o.c,o.d,o.e,o.A,o.t1,o.route_spare_1,p.a}'::text[])[1 + floor(random() * 9)];

CREATE FUNCTION random_rules() RETURNS jsonb VOLATILE
BEGIN ATOMIC
  SELECT jsonb_build_object(
    'source', jsonb_build_object('tables', CASE WHEN random() < 0.2 THEN 'o.t[123]' ELSE 'o.t\d' END),
    'route', jsonb_agg(jsonb_build_object('source-table', 'o.t' || n % 4 + 1, 'sink-table', random_name())))
  FROM generate_series(0, 5) n WHERE n = 0 OR random() < CASE WHEN n < 4 THEN 0.95 ELSE 0.2 END;
END;

-- An operator who has only a runbook's text: four source tables, and sinks in the schemas o and p.

CREATE SCHEMA o;
CREATE SCHEMA p;
CREATE SCHEMA src;
CREATE TABLE sources (n int, name text, pattern text);
INSERT INTO sources VALUES (1, 't1', 't1'), (2, 't2', 't2'), (3, 't "3", +', 't "3"\x2c \+'), (4, 'T1', 'T1');
SELECT format('CREATE TABLE src.%I AS SELECT %s * 10 + generate_series(1, %2$s) AS id', name, n)
FROM sources \gexec

CREATE FUNCTION inventory() RETURNS text[] RETURN ARRAY(SELECT 'src.' || name FROM sources);

CREATE FUNCTION rule_to(source int, sink text) RETURNS jsonb
RETURN (SELECT jsonb_build_object('source-table', '(?-i)src.' || pattern, 'sink-table', sink)
        FROM sources WHERE n = source);

CREATE FUNCTION rules_to(sinks text[]) RETURNS jsonb
RETURN (SELECT jsonb_agg(rule_to(n::int, sink)) FROM unnest(sinks) WITH ORDINALITY s (sink, n));

-- Few names, so that chains, cycles and clashes are common.
CREATE FUNCTION random_name() RETURNS text VOLATILE
RETURN ('{o.a,o.b,o.c,o.d,o.e,o.A,o.route_load_1_a,p.a}'::text[])[1 + floor(random() * 8)];

CREATE FUNCTION random_rules() RETURNS jsonb VOLATILE
BEGIN ATOMIC
  SELECT jsonb_agg(rule_to(n % 4 + 1, random_name())) FROM generate_series(0, 5) n WHERE n < 4 OR random() < 0.2;
END;

CREATE FUNCTION quoted(id text) RETURNS text
RETURN format('%I.%I', split_part(id, '.', 1), split_part(id, '.', 2));

-- The fenced blocks, each with the paragraph that leads to it.
CREATE FUNCTION blocks(markdown text) RETURNS TABLE (n bigint, lead text, language text, code text)
LANGUAGE plpgsql AS $$
DECLARE
  line text; fence text;
BEGIN
  n := 0;
  -- As in Markdown, a carriage return ends a line too.
  FOR line IN SELECT regexp_split_to_table(markdown, '\r\n|\r|\n') LOOP
    IF fence IS NULL AND line LIKE '```%' THEN
      fence := substring(line FROM '^`+');
      language := ltrim(line, '`');
      code := '';
    ELSIF line = fence THEN
      n := n + 1;
      fence := NULL;
      RETURN NEXT;
    ELSIF fence IS NOT NULL THEN
      code := code || line || E'\n';
    ELSIF line <> '' AND line NOT LIKE 'A name here%' THEN
      lead := line;
    END IF;
  END LOOP;
END $$;

-- What a job with these rules does in its snapshot.
CREATE PROCEDURE snapshot(rules jsonb) LANGUAGE plpgsql AS $$
DECLARE
  r record;
BEGIN
  FOR r IN SELECT DISTINCT source_table, sink_table FROM route_plan(inventory(), rules) WHERE sink_table IS NOT NULL LOOP
    EXECUTE format('CREATE TABLE IF NOT EXISTS %1$s (id int PRIMARY KEY); INSERT INTO %1$s TABLE %2$s',
                   quoted(r.sink_table), quoted(r.source_table));
  END LOOP;
END $$;

-- Each table of the sink, with its rows.
CREATE FUNCTION contents() RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
  id text; ids jsonb; result jsonb := '{}';
BEGIN
  FOR id IN SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname IN ('o', 'p') AND tablename !~ '^route_plan_' LOOP
    EXECUTE format('SELECT jsonb_agg(id ORDER BY id) FROM %s', quoted(id)) INTO ids;
    result := result || jsonb_build_object(id, ids);
  END LOOP;
  RETURN result;
END $$;

CREATE PROCEDURE clear_sink() LANGUAGE plpgsql AS $$
BEGIN
  DROP SCHEMA o, p CASCADE;
  CREATE SCHEMA o;
  CREATE SCHEMA p;
END $$;

-- A function cannot run BEGIN and COMMIT, and is one transaction anyway.
CREATE PROCEDURE run(code text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE regexp_replace(code, '^(BEGIN|COMMIT);$', '', 'gn');
END $$;

-- Runs the blocks that have such a lead.
CREATE PROCEDURE run_blocks(markdown text, pattern text) LANGUAGE plpgsql AS $$
DECLARE
  b record;
BEGIN
  FOR b IN SELECT * FROM blocks(markdown) WHERE lead ~ pattern LOOP
    IF b.language = 'yaml' THEN CALL snapshot(route_from_yaml(b.code)); ELSE CALL run(b.code); END IF;
  END LOOP;
END $$;

-- What the queries of such a block give.
CREATE FUNCTION counts(markdown text, title text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
  query text; sink text; n bigint; result jsonb := '{}';
BEGIN
  FOR query IN SELECT regexp_split_to_table(code, ';\n(?=SELECT)') FROM blocks(markdown) WHERE lead = title LOOP
    EXECUTE query INTO sink, n;
    result := result || jsonb_build_object(sink, n);
  END LOOP;
  RETURN result;
END $$;

-- The reasons for the loads, and the steps that rename and retire; or an exception.
CREATE FUNCTION rehearse(old jsonb, new jsonb, existing text[], form text) RETURNS text
LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
  markdown text := CASE form
    WHEN 'report' THEN route_migration_report(inventory(), old, new, existing_sinks => existing)
    ELSE route_migration_runbook(inventory(), old, new, existing_sinks => existing) END;
  before jsonb; wanted jsonb; id text;
BEGIN
  CALL snapshot(new);
  wanted := contents();
  CALL clear_sink();
  CALL snapshot(old);
  FOREACH id IN ARRAY existing LOOP
    EXECUTE format('CREATE TABLE IF NOT EXISTS %s AS SELECT 0 AS id', quoted(id));
  END LOOP;
  before := contents();

  CALL run_blocks(markdown, 'load.*yaml');
  ASSERT counts(markdown, 'In the source:') = counts(markdown, 'In the sink:'), markdown;
  before := contents();
  CALL run_blocks(markdown, 'apply.sql');
  CALL run_blocks(markdown, 'undo.sql');
  ASSERT contents() = before, format('the undo gives %s, not %s: %s', contents(), before, markdown);

  CALL run_blocks(markdown, 'apply.sql|retire.sql');
  ASSERT NOT EXISTS (SELECT FROM jsonb_each(wanted) WHERE value IS DISTINCT FROM contents()->key),
    format('the steps give %s, not %s: %s', contents(), wanted, markdown);
  -- What else may stay: somebody else's table, and one that a server could take for a table in use.
  ASSERT NOT EXISTS (
    SELECT FROM jsonb_each(contents())
    WHERE value <> '[0]' AND lower(key) NOT IN (SELECT lower(jsonb_object_keys(wanted)))),
    format('%s has an old table: %s', contents(), markdown);

  CALL clear_sink();
  RETURN (SELECT string_agg(coalesce(m[1], m[2]), ' ')
          FROM regexp_matches(markdown, '^### Step \d+: (rename|retire)| \| (\w+): ', 'gn') m);
END $$;

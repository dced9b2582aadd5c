-- The recorded answers, and checks of route_diff and route_rewrite against them. Each check gives a
-- row for each thing that is wrong.

-- No line holds these two bytes, so each is read as it stands.
CREATE TABLE recorded (line int GENERATED ALWAYS AS IDENTITY, doc jsonb);
CREATE TABLE estate (LIKE recorded INCLUDING IDENTITY);
\copy recorded (doc) FROM 'test/flink/conformance/documented.jsonl' (FORMAT csv, QUOTE E'\x01', DELIMITER E'\x02')
\copy recorded (doc) FROM 'test/flink/conformance/generated.jsonl' (FORMAT csv, QUOTE E'\x01', DELIMITER E'\x02')
\copy estate (doc) FROM 'test/flink/conformance/estate.jsonl' (FORMAT csv, QUOTE E'\x01', DELIMITER E'\x02')
\set pipeline `cat docs/examples/pipeline.yaml`
CREATE TABLE sample AS
SELECT ARRAY(SELECT doc->>'table' FROM estate) AS tables, route_from_yaml(:'pipeline') AS rules;

CREATE FUNCTION sorted(sinks jsonb) RETURNS text[]
RETURN CASE WHEN jsonb_typeof(sinks) = 'array' THEN
  ARRAY(SELECT s FROM jsonb_array_elements_text(sinks) s ORDER BY s) END;

-- One row for each rule set and each version that accepts it.
CREATE TABLE side AS
SELECT line, doc->'rules' AS rules, doc->>'mode' AS mode, e.key AS version, e.value AS answers,
       ARRAY(SELECT jsonb_array_elements_text(doc->'tables')) AS tables
FROM recorded, jsonb_each(doc->'expect') e
WHERE e.value <> '"invalid"';

CREATE FUNCTION answers(s side) RETURNS TABLE (id text, sinks text[])
BEGIN ATOMIC
  SELECT DISTINCT t.id, sorted(s.answers->(t.n::int - 1))
  FROM unnest(s.tables) WITH ORDINALITY t (id, n) WHERE btrim(t.id) <> '';
END;

-- The same rules on two versions: the recorded tables move, each for a cause that can apply.
CREATE FUNCTION check_diff(a side, b side) RETURNS SETOF text
BEGIN ATOMIC
  SELECT format('line %s, %s to %s: %s', a.line, a.version, b.version, coalesce(e.id, d.source_table))
  FROM (SELECT x.id, x.sinks AS old, y.sinks AS new FROM answers(a) x JOIN answers(b) y USING (id)
        WHERE x.sinks IS DISTINCT FROM y.sinks) e
  FULL JOIN route_diff(a.tables, a.rules, a.rules, a.version, b.version, a.mode, a.mode) d
    ON d.source_table = e.id
  WHERE (e.id, e.old, e.new) IS DISTINCT FROM
        (d.source_table, sorted(to_jsonb(d.old_sinks)), sorted(to_jsonb(d.new_sinks)))
     OR (d.error IS NULL) <> (e.old IS NOT NULL AND e.new IS NOT NULL)
     OR cardinality(d.causes) = 0
     OR d.causes && '{selection,rule_change}'
     OR (d.causes && '{suffix_leak,letter_case}' AND '3.6' NOT IN (a.version, b.version))
     OR (a.version >= '3.6' AND b.version >= '3.6' AND NOT d.causes <@ '{suffix_leak,letter_case}');
END;

-- Between 3.6 and 3.7, each cause can also be taken away in the pattern's own words.
CREATE FUNCTION check_causes(s side) RETURNS SETOF text
BEGIN ATOMIC
  SELECT format('line %s: %s has %s', s.line, d.source_table, d.causes)
  FROM (SELECT jsonb_agg(r || jsonb_build_object('source-table', '(?i)' || btrim(r->>'source-table')) ORDER BY n) AS any_case,
               jsonb_agg(r || jsonb_build_object('source-table', '(?-i)' || btrim(r->>'source-table')) ORDER BY n) AS exact_case
        FROM jsonb_array_elements(s.rules) WITH ORDINALITY e (r, n)) v,
       route_diff(s.tables, s.rules, s.rules, '3.6', '3.7', s.mode, s.mode) d,
       LATERAL (SELECT
         EXISTS (SELECT FROM route_diff(ARRAY[d.source_table], s.rules, v.any_case, '3.6', '3.6', s.mode, s.mode)),
         EXISTS (SELECT FROM route_diff(ARRAY[d.source_table], s.rules, v.exact_case, '3.6', '3.7', s.mode, s.mode))
       ) shown (letter_case, suffix_leak)
  WHERE (shown.letter_case OR shown.suffix_leak)
    AND (shown.letter_case, shown.suffix_leak)
        <> ('letter_case' = ANY (d.causes), 'suffix_leak' = ANY (d.causes));
END;

-- Other rules and another version at once: the plan has every move of the diff, and no other table
-- but those that fail.
CREATE FUNCTION check_change(a side, b side) RETURNS SETOF text
BEGIN ATOMIC
  WITH diff AS (
    SELECT * FROM route_diff(a.tables || b.tables, a.rules, b.rules, a.version, b.version, a.mode, b.mode)
  ), step AS (
    SELECT p.*, t FROM route_migration_plan(a.tables || b.tables, a.rules, b.rules, a.version, b.version, a.mode, b.mode) p,
                       unnest(p.source_tables) t
  )
  SELECT format('lines %s and %s: %s', a.line, b.line, d.source_table)
  FROM diff d
  WHERE cardinality(d.causes) = 0
     OR (d.error IS NOT NULL AND d.source_table NOT IN (SELECT t FROM step))
     OR EXISTS (SELECT d.source_table, o, n FROM unnest(d.old_sinks) o, unnest(d.new_sinks) n
                WHERE o <> ALL (d.new_sinks) AND n <> ALL (d.old_sinks)
                EXCEPT SELECT t, old_sink, final_sink FROM step)
  UNION ALL
  SELECT format('lines %s and %s: step %s', a.line, b.line, step)
  FROM step WHERE action <> 'fix' AND t NOT IN (SELECT source_table FROM diff);
END;

-- "done", "refused" where no rules can do it, or else what is wrong.
CREATE FUNCTION check_rewrite(s side, run text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  tables text[] := ARRAY(SELECT id FROM answers(s) WHERE sinks IS NOT NULL);
  place text := format('line %s, %s on %s: ', s.line, s.version, run);
  rewritten jsonb;
BEGIN
  BEGIN
    rewritten := route_rewrite(tables, s.rules, s.version, run, s.mode);
  EXCEPTION WHEN invalid_parameter_value THEN
    IF SQLERRM LIKE '%several sinks%' AND (run < '3.2' OR s.mode = 'FIRST_MATCH')
       AND EXISTS (SELECT FROM answers(s) WHERE cardinality(sinks) > 1) THEN
      RETURN 'refused';
    END IF;
    -- Part by part, whatever matches db.t also matches t.
    IF run < '3.6' AND EXISTS (
        SELECT FROM unnest(tables) long, unnest(tables) short
        WHERE right(btrim(long, '.'), length(btrim(short, '.')) + 1) = '.' || btrim(short, '.')) THEN
      RETURN 'refused';
    END IF;
    RETURN place || SQLERRM;
  END;
  IF EXISTS (SELECT FROM answers(s) a WHERE a.sinks IS NOT NULL
             AND a.sinks <> sorted(to_jsonb(route_resolve(a.id, rewritten, s.mode, run)))) THEN
    RETURN place || 'routes otherwise';
  END IF;
  IF rewritten <> s.rules AND EXISTS (
      SELECT FROM side o WHERE (o.line, o.version, o.answers) = (s.line, run, s.answers)) THEN
    RETURN place || 'changed without need';
  END IF;
  RETURN 'done';
END $$;
CREATE INDEX ON side (line);
ANALYZE;

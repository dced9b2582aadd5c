-- Loads the recorded answers, and defines how the extension's are compared with them.

-- No line holds these two bytes, so each is read as it stands.
CREATE TABLE documented (line int GENERATED ALWAYS AS IDENTITY, doc jsonb);
CREATE TABLE generated (LIKE documented INCLUDING IDENTITY);
CREATE TABLE estate (LIKE documented INCLUDING IDENTITY);
CREATE TABLE estate_tables (line int GENERATED ALWAYS AS IDENTITY, table_id text);
\copy documented (doc) FROM 'test/flink/conformance/documented.jsonl' (FORMAT csv, QUOTE E'\x01', DELIMITER E'\x02')
\copy generated (doc) FROM 'test/flink/conformance/generated.jsonl' (FORMAT csv, QUOTE E'\x01', DELIMITER E'\x02')
\copy estate (doc) FROM 'test/flink/conformance/estate.jsonl' (FORMAT csv, QUOTE E'\x01', DELIMITER E'\x02')
\copy estate_tables (table_id) FROM 'docs/examples/tables.txt'

-- What the three routing functions say of one table, in the form of the case files: the sinks,
-- null where this table fails, or "invalid" where the rules are refused. Anything else, such as
-- another SQLSTATE or functions that disagree, is an object that equals no recorded answer.
CREATE FUNCTION answer(id text, rules jsonb, mode text, version text) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
  resolved jsonb; targets jsonb; target_rules jsonb; explained jsonb;
  resolve_state text; targets_state text; explain_state text; message text;
  targets_fail boolean; explain_fails boolean;
BEGIN
  BEGIN
    resolved := to_jsonb(route_resolve(id, rules, mode, version));
  EXCEPTION WHEN OTHERS THEN
    resolve_state := SQLSTATE; message := SQLERRM;
  END;
  BEGIN
    SELECT jsonb_agg(t.sink_table ORDER BY t.ordinality), bool_or(t.error IS NOT NULL),
           jsonb_agg(jsonb_build_array(t.rule_no, t.sink_table) ORDER BY t.ordinality)
             FILTER (WHERE t.rule_no IS NOT NULL)
    INTO targets, targets_fail, target_rules
    FROM route_targets(id, rules, mode, version) WITH ORDINALITY t;
  EXCEPTION WHEN OTHERS THEN
    targets_state := SQLSTATE;
  END;
  BEGIN
    SELECT jsonb_agg(jsonb_build_array(e.rule_no, e.sink_table) ORDER BY e.ordinality)
             FILTER (WHERE e.outcome = 'applied'),
           bool_or(e.outcome = 'error')
    INTO explained, explain_fails
    FROM route_explain(id, rules, mode, version) WITH ORDINALITY e;
  EXCEPTION WHEN OTHERS THEN
    explain_state := SQLSTATE;
  END;

  IF resolve_state IN ('22023', '2201B') AND targets_state = resolve_state
     AND explain_state = resolve_state THEN
    RETURN '"invalid"';
  ELSIF resolve_state = '22023' AND targets_fail AND (explain_fails OR explain_state = '22023') THEN
    RETURN 'null';
  ELSIF resolved = targets AND NOT targets_fail AND explain_state IS NULL
        AND explain_fails IS NOT TRUE AND explained IS NOT DISTINCT FROM target_rules THEN
    RETURN resolved;
  END IF;
  RETURN jsonb_strip_nulls(jsonb_build_object(
    'route_resolve', coalesce(resolved, to_jsonb(resolve_state || ': ' || message)),
    'route_targets', coalesce(to_jsonb(targets_state), target_rules, targets),
    'route_targets_has_error', nullif(targets_fail, false),
    'route_explain', coalesce(to_jsonb(explain_state), explained),
    'route_explain_has_error', nullif(explain_fails, false)));
END $$;

CREATE TABLE answers AS
SELECT c.file, c.line, v.version, c.doc->'rules' AS rules, c.doc->>'mode' AS mode, t.table_id,
       CASE WHEN v.expect = '"invalid"' THEN v.expect ELSE v.expect->(t.n::int - 1) END AS expected,
       answer(t.table_id, c.doc->'rules', c.doc->>'mode', v.version) AS actual
FROM (SELECT 'documented' AS file, * FROM documented
      UNION ALL SELECT 'generated', * FROM generated) c,
     jsonb_each(c.doc->'expect') v (version, expect),
     jsonb_array_elements_text(c.doc->'tables') WITH ORDINALITY t (table_id, n);

-- A table that the source excludes is recorded with no sinks: Flink never routes it.
\set pipeline `cat docs/examples/pipeline.yaml`
INSERT INTO answers
SELECT 'estate', e.line, v.version, '"docs/examples/pipeline.yaml"', 'PIPELINE', t.table_id,
       e.doc->v.version,
       CASE WHEN route_selects(t.table_id, rules, v.version)
            THEN answer(t.table_id, rules, 'PIPELINE', v.version) ELSE '[]' END
FROM estate e
JOIN estate_tables t ON t.table_id = e.doc->>'table',
     unnest(ARRAY['3.5', '3.6', '3.7']) v (version),
     route_from_yaml(:'pipeline') rules;

CREATE VIEW mismatches AS
SELECT file, version, line,
       format(E'%s.jsonl:%s, table %s, %s\n  rules    %s\n  expected %s\n  actual   %s',
              file, line, to_jsonb(table_id), mode, rules, expected, actual) AS report
FROM answers
WHERE actual IS DISTINCT FROM expected;

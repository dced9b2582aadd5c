#!/bin/bash
# The proofs of route_lint against the lint cases, the sample estate and Flink CDC's recorded answers.
# shellcheck source=test/lib.sh
source test/lib.sh

for file in lint generated; do
  check "$file.jsonl loads" sql "CREATE TABLE $file (line int GENERATED ALWAYS AS IDENTITY, doc jsonb);
\\copy $file (doc) FROM 'test/flink/conformance/$file.jsonl' (FORMAT csv, QUOTE E'\\x01', DELIMITER E'\\x02')"
done

expect_eq "the lint cases get their proof codes" "4 of 4" "$(sql "
  SELECT count(*) FILTER (WHERE must IN (
           SELECT code FROM route_lint(doc -> 'rules', coalesce(doc ->> 'mode', 'PIPELINE'),
                                       coalesce(doc ->> 'version', '3.7')))) || ' of ' || count(*)
  FROM lint, jsonb_array_elements_text(doc -> 'must') must
  WHERE must IN ('suffix_leak', 'overlap', 'shadowed')")"

for version in 3.5 3.6 3.7; do
  expect_eq "on $version, rules 1, 6 and 9 of the estate leak, and nothing is unproven" \
    "suffix_leak 1, suffix_leak 6, suffix_leak 9" "$(sql "
    SELECT string_agg(code || ' ' || rule_no, ', ' ORDER BY rule_no)
    FROM route_lint(route_from_yaml(:'yaml'), version => '$version')
    WHERE code IN ('suffix_leak', 'unproven')" -v yaml="$(<docs/examples/pipeline.yaml)")"
done

check "the generated cases are linted" sql "
  CREATE TABLE findings AS
  SELECT line AS case_no, version, f.rule_no, f.code, f.table_id, f.details,
         doc -> 'rules' -> (f.rule_no - 1) AS rule
  FROM (SELECT line, doc FROM generated) g, unnest('{3.0,3.1,3.5,3.6,3.7}'::text[]) version,
       LATERAL (SELECT rule_no, code, table_id, details
                FROM route_lint(doc -> 'rules', 'FIRST_MATCH', version)) f;

  CREATE FUNCTION sink(id text, rule jsonb, version text) RETURNS text LANGUAGE sql
  RETURN (SELECT CASE WHEN error IS NOT NULL THEN 'fails' WHEN rule_no = 1 THEN 'to ' || sink_table END
          FROM route_targets(id, rule, version => version));

  -- A rule that matches a table on both versions, where the recorded answers and its sinks differ.
  CREATE TABLE recorded_leaks AS
  WITH differing AS MATERIALIZED (
    SELECT line, doc, id FROM generated, jsonb_array_elements_text(doc -> 'tables') WITH ORDINALITY t(id, n)
    WHERE jsonb_typeof(doc #> '{expect,3.6}') = 'array' AND jsonb_typeof(doc #> '{expect,3.7}') = 'array'
      AND doc #> '{expect,3.6}' -> (n::int - 1) <> doc #> '{expect,3.7}' -> (n::int - 1))
  SELECT DISTINCT line AS case_no, rule_no, doc ->> 'family' AS family
  FROM differing, jsonb_array_elements(doc -> 'rules') WITH ORDINALITY r(rule, rule_no)
  WHERE sink(id, rule, '3.6') <> sink(id, rule, '3.7')
    AND sink(id, rule, '3.6') <>
        sink(id, rule || jsonb_build_object('source-table', '(?-i)' || ltrim(rule ->> 'source-table')), '3.7')"

# all_ok NAME MINIMUM QUERY: the query has at least that many rows, and `ok` is true in each.
all_ok() {
  local total wrong
  IFS='|' read -r total wrong < <(sql "SELECT count(*), count(*) FILTER (WHERE ok IS NOT TRUE) FROM ($3) q")
  if ((${total:-0} >= $2 && wrong == 0)); then
    pass "$1 ($total)"
  else
    fail "$1: $wrong of $total" "$(sql "SELECT * FROM ($3) q WHERE ok IS NOT TRUE LIMIT 5")"
  fi
}

all_ok "no recorded leak is missed" 30 "
  SELECT *, EXISTS (SELECT FROM findings f
                    WHERE (f.case_no, f.rule_no, f.version) = (l.case_no, l.rule_no, '3.6')
                      AND (code = 'suffix_leak' OR
                           family <> 'everyday' AND details ->> 'question' = 'suffix_leak')) AS ok
  FROM recorded_leaks l"

all_ok "each leak's example leaks, and its hint mends it with no new finding" 100 "
  SELECT rule, table_id, sink(table_id, rule, '3.6') <> intended AND
         sink(table_id, mended, '3.6') = intended AND sink(table_id, mended, '3.7') = intended AND
         NOT EXISTS (SELECT code FROM route_lint(mended) EXCEPT
                     SELECT code FROM route_lint(rule) WHERE code <> 'suffix_leak') AS ok
  FROM findings, sink(table_id, rule, '3.7') intended,
       jsonb_set(rule, '{source-table}', details -> 'source-table') mended
  WHERE code = 'suffix_leak' AND version = '3.6'"

all_ok "each overlap's example matches both rules" 100 "
  SELECT case_no, version, table_id, sink(table_id, rule, version) ||
         sink(table_id, doc -> 'rules' -> ((details ->> 'other_rule')::int - 1), version) IS NOT NULL AS ok
  FROM findings JOIN generated ON line = case_no
  WHERE code = 'overlap'"

all_ok "no table of a case reaches a shadowed rule" 100 "
  SELECT case_no, version, id, NOT EXISTS (
           SELECT FROM route_targets(id, doc -> 'rules', 'FIRST_MATCH', version) t
           WHERE t.rule_no = f.rule_no) AS ok
  FROM findings f JOIN generated ON line = case_no, jsonb_array_elements_text(doc -> 'tables') id
  WHERE code = 'shadowed' AND doc -> 'expect' ->> version <> 'invalid'"

for version in 3.0 3.1 3.5 3.6 3.7; do
  IFS='|' read -r total open < <(sql "
    SELECT count(*), count(*) FILTER (WHERE (line, rule_no) IN (
             SELECT case_no, rule_no FROM findings WHERE code = 'unproven' AND version = '$version'))
    FROM generated, jsonb_array_elements(doc -> 'rules') WITH ORDINALITY r(rule, rule_no)
    WHERE doc ->> 'family' = 'everyday' AND rule ->> 'source-table' !~ '\\(\\?<?[=!]'")
  check "on $version, $open of $total everyday rules without lookaround are unproven: at most 2%" \
    test "${total:-0}" -gt 400 -a $((open * 50)) -le "${total:-0}"
done

finish

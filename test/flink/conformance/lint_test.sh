#!/bin/bash
# route_lint on the labelled cases; route_audit on a quarter of the recorded ones, and on the estate.
# shellcheck source=test/lib.sh
source test/lib.sh

# load TABLE FILE: a row for each line.
load() {
  sql "CREATE TABLE $1 (n serial, line text);
       \\copy $1 (line) FROM '$2' (FORMAT csv, QUOTE e'\\x01', DELIMITER e'\\x02')"
}
load labelled test/flink/conformance/lint.jsonl
load recorded test/flink/conformance/generated.jsonl
load estate docs/examples/tables.txt

expect_eq "each labelled case gets its codes, and a clean one no error or warning" \
  "$(wc -l <test/flink/conformance/lint.jsonl) right" "$(sql "
  SELECT count(*) FILTER (WHERE ok) || ' right' || coalesce(string_agg(', not ' || n, '') FILTER (WHERE NOT ok), '')
  FROM labelled, CAST(line AS jsonb) AS c, LATERAL (
    SELECT coalesce(jsonb_agg(code), '[]') @> (c -> 'must')
           AND NOT ((c -> 'clean')::boolean AND count(*) FILTER (WHERE severity <> 'info') > 0) AS ok
    FROM route_lint(c -> 'rules', coalesce(c ->> 'mode', 'PIPELINE'), coalesce(c ->> 'version', '3.7'))) AS l")"

sql "CREATE TABLE run AS
     SELECT n, key AS version, value AS expect, c -> 'rules' AS rules, c ->> 'mode' AS mode,
            ARRAY(SELECT jsonb_array_elements_text(c -> 'tables')) AS tables
     FROM recorded, CAST(line AS jsonb) AS c, jsonb_each(c -> 'expect') WHERE n % 4 = 0;
     CREATE TABLE found AS
     SELECT n, version, f.* FROM run, route_audit(tables, rules, mode, version) AS f;
     ANALYZE"

# none NAME QUERY: the query finds no case.
none() { expect_eq "$1" "" "$(sql "$2 LIMIT 5" 2>&1)"; }

expect_eq "the recorded cases have refusals, failures and suggestions" "t" "$(sql "
  SELECT count(*) FILTER (WHERE code = 'invalid_rule') > 10 AND count(*) FILTER (WHERE code = 'route_error') > 10
         AND count(*) FILTER (WHERE details ? 'source-table') > 100 FROM found")"
none "rules that Flink CDC refuses get an error" "
  SELECT n, version, rules FROM run WHERE expect = '\"invalid\"' AND NOT EXISTS (
    SELECT FROM found AS f WHERE (f.n, f.version) = (run.n, run.version) AND f.table_id IS NULL
                             AND (severity = 'error' OR code = 'placeholder'))"
none "rules that it accepts get no invalid_rule" "
  SELECT n, version, message FROM run JOIN found USING (n, version)
  WHERE expect <> '\"invalid\"' AND code = 'invalid_rule'"
none "route_error is on exactly the tables that fail" "
  SELECT n, version, id FROM run, unnest(tables) WITH ORDINALITY AS t (id, i)
  WHERE expect <> '\"invalid\"' AND btrim(id) <> '' AND (expect -> (i::int - 1) = 'null')
        <> ((n, version, id) IN (SELECT n, version, table_id FROM found WHERE code = 'route_error'))"
none "a suggested pattern has none of the mistakes that it mends" "
  SELECT n, version, f.details, l.code
  FROM found AS f, route_lint(jsonb_build_object('source-table', f.details -> 'source-table',
                                                 'sink-table', 'o.t'), version => version) AS l
  WHERE f.details ->> 'key' = 'source-table' AND f.details ? 'source-table'
    AND l.severity <> 'info' AND l.code <> 'suffix_leak'"

# estate QUERY VERSION: the query sees the relations plan and audit.
estate() {
  sql "WITH input AS (SELECT ARRAY(SELECT line FROM estate) AS tables, route_from_yaml(:'yaml') AS rules),
            plan AS (SELECT p.* FROM input, route_plan(tables, rules, version => :'version') AS p),
            audit AS (SELECT a.* FROM input, route_audit(tables, rules, version => :'version') AS a)
       $1" -v yaml="$(<docs/examples/pipeline.yaml)" -v version="$2"
}
expect_eq "the estate has 1,984 tables selected and 16 excluded" "1984|16" "$(estate "
  SELECT count(DISTINCT source_table) FILTER (WHERE status <> 'excluded'),
         count(*) FILTER (WHERE status = 'excluded') FROM plan" 3.7)"
unrouted="SELECT count(*), (SELECT count(*) FROM plan WHERE status = 'unrouted') FROM audit WHERE code = 'unrouted'"
expect_eq "19 are unrouted on 3.7" "19|19" "$(estate "$unrouted" 3.7)"
expect_eq "20 are unrouted on 3.6" "20|20" "$(estate "$unrouted" 3.6)"
expect_eq "16 are work tables of gh-ost" 16 "$(estate "SELECT count(*) FROM audit WHERE code = 'work_table'" 3.7)"
others="SELECT code, rule_no, line, table_id, sink_table FROM audit
        WHERE severity <> 'info' AND code NOT IN ('unrouted', 'sink_name', 'suffix_leak', 'work_table')
        ORDER BY code"
expect_eq "its other warnings on 3.7" "case_mismatch|8|27|crm.Customer|
duplicate_delivery|11|34|shop.coupon|ods.coupon
mixed_merge|9|29|crm.lead_source|ods.lead" "$(estate "$others" 3.7)"
expect_eq "and on 3.6, where the leak keeps crm.lead_source apart" "case_mismatch|8|27|crm.Customer|
duplicate_delivery|11|34|shop.coupon|ods.coupon
unused_rule|8|27||" "$(estate "$others" 3.6)"

# EUC_CN orders these two characters the other way round, and has no lower case of the numeral.
query="SELECT code, table_id, sink_table, message, details
       FROM route_audit('{a.阿, a.一, a.Ⅰ, b.阿, b.一}', '{\"source-table\": \"a.\\\\.*\", \"sink-table\": \"o.Ⅰ\"}')"
export PGCLIENTENCODING=UTF8
for encoding in EUC_CN SQL_ASCII; do
  sql "CREATE DATABASE \"lint_$encoding\" TEMPLATE template0 ENCODING '$encoding' LOCALE 'C'"
  expect_eq "a database in $encoding gives the same rows" "$(sql "$query")" \
    "$(sql "CREATE EXTENSION route_router; $query" -d "lint_$encoding" 2>&1)"
done

plan=$(sql "EXPLAIN VERBOSE SELECT table_id FROM route_catalog")
if [[ $plan == *pg_class* && $plan != *_route_bytes* && $plan != *relation_size* ]]; then
  pass "listing the catalog measures no table"
else
  fail "listing the catalog measures no table" "$plan"
fi

finish

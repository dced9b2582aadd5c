\echo Use "ALTER EXTENSION route_router UPDATE" to load this file. \quit

-- The planner's row estimates. A function's ROWS holds where the size of its input is unknown. With
-- _route_rows_by_tables, it is also the estimate for 10,000 tables, and is scaled from there.

CREATE OR REPLACE FUNCTION _route_rows_by_tables(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'route_rows_by_tables' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _route_rows_by_tables IS 'estimates a function''s rows from the size of its inventory';

CREATE OR REPLACE FUNCTION _route_rows_by_rules(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'route_rows_by_rules' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _route_rows_by_rules IS 'estimates a function''s rows from the number of rules';

-- Routing one table, reading and writing pipeline files, and the backend's cache.

CREATE OR REPLACE FUNCTION route_resolve(
  table_id text, rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT 'PIPELINE')
RETURNS text[]
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION route_resolve IS 'the sink ids of a table, in rule order';

CREATE OR REPLACE FUNCTION route_targets(
  table_id text, rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT 'PIPELINE')
RETURNS TABLE (
  rule_no integer, sink_table text, source_pattern text, description text, captures text[],
  error text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 50 ROWS 1;
COMMENT ON FUNCTION route_targets IS 'one row for each sink of a table, with the rule that sends it there';

CREATE OR REPLACE FUNCTION route_explain(
  table_id text, rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT 'PIPELINE')
RETURNS TABLE (rule_no integer, outcome text, sink_table text, regex text, reason text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 10
SUPPORT _route_rows_by_rules;
COMMENT ON FUNCTION route_explain IS 'what each rule does with a table, and why';

CREATE OR REPLACE FUNCTION route_from_yaml(yaml text, variables jsonb DEFAULT '{}')
RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION route_from_yaml IS 'a pipeline file as a rules argument, without its credentials';

CREATE OR REPLACE FUNCTION route_on(rules jsonb, version text)
RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION route_on IS 'the same rules, stating this Flink CDC version';

CREATE OR REPLACE FUNCTION route_to_yaml(rules jsonb)
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION route_to_yaml IS 'rules as a route: block, ready to paste';

-- Each backend has its own cache, so these two must run in the leader of a parallel query.
CREATE OR REPLACE FUNCTION route_cache_stats(
  OUT entries bigint, OUT bytes bigint, OUT hits bigint, OUT misses bigint, OUT evictions bigint)
AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION route_cache_stats IS 'the size and use of this backend''s cache of compiled rules';

CREATE OR REPLACE FUNCTION route_cache_reset(
  OUT entries bigint, OUT bytes bigint, OUT hits bigint, OUT misses bigint, OUT evictions bigint)
AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION route_cache_reset IS 'empties this backend''s cache of compiled rules, and zeroes its counts';

-- Table definitions, from a file's content or from this database.

CREATE OR REPLACE FUNCTION route_definitions(content text, default_database text DEFAULT '')
RETURNS SETOF jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 10000
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_definitions IS 'the tables of a dump, an export or a list, one definition a row';

CREATE OR REPLACE FUNCTION route_definition(relid regclass) RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION route_definition IS 'the definition of one of this database''s tables';

-- This database's tables, as an inventory.

CREATE OR REPLACE FUNCTION _route_id_part(part name) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
  SELECT (CASE WHEN strpos(part::text, '.') = 0 THEN part::text
               ELSE '"' || replace(part::text, '"', '""') || '"' END) COLLATE "default";
END;
COMMENT ON FUNCTION _route_id_part IS 'a name as a part of a table id: in double quotes if it holds a dot';

-- Measuring waits for a table that is locked. The planner leaves out a STABLE function whose column
-- a query does not ask for, which it would not do for pg_total_relation_size itself.
CREATE OR REPLACE FUNCTION _route_bytes(relid oid) RETURNS bigint
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN pg_total_relation_size(relid);
COMMENT ON FUNCTION _route_bytes IS 'the size of a table with its indexes';

CREATE OR REPLACE VIEW route_catalog AS
SELECT id.table_id,
       _route_id_part(current_database()) || '.' || id.table_id AS qualified_id,
       c.oid AS relid,
       CASE WHEN c.relkind = 'f' THEN 'foreign table'
            WHEN c.relispartition THEN 'partition'
            ELSE 'table' END AS kind,
       CASE WHEN c.reltuples >= 0 THEN c.reltuples::bigint END AS estimated_rows,
       CASE WHEN c.relkind = 'r' THEN _route_bytes(c.oid) END AS bytes
FROM pg_class AS c
JOIN pg_namespace AS n ON n.oid = c.relnamespace
CROSS JOIN LATERAL (
  SELECT _route_id_part(n.nspname) || '.' || _route_id_part(c.relname) AS table_id) AS id
WHERE c.relkind IN ('r', 'f')
  AND c.relpersistence <> 't'
  AND n.nspname <> 'information_schema' AND NOT starts_with(n.nspname, 'pg_')
  AND NOT EXISTS (
    SELECT FROM pg_depend AS d
    WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')
ORDER BY convert_to(id.table_id, 'UTF8');
COMMENT ON VIEW route_catalog IS 'this database''s user tables, with the ids that Flink CDC gives them';

-- What the source selects, and where the tables of an inventory go.

CREATE OR REPLACE FUNCTION route_selects(table_id text, rules jsonb, version text DEFAULT 'PIPELINE')
RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION route_selects IS 'whether the pipeline''s source reads a table';

CREATE OR REPLACE FUNCTION route_plan(
  tables text[], rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT 'PIPELINE')
RETURNS TABLE (
  source_table text, status text, rule_no integer, sink_table text, description text, error text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 10000
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_plan(text[], jsonb, text, text) IS
  'where each table of an inventory goes, and by which rule';

CREATE OR REPLACE FUNCTION route_plan(rules jsonb)
RETURNS TABLE (
  source_table text, status text, rule_no integer, sink_table text, description text, error text,
  relid oid)
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 10000 ROWS 10000
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_plan(jsonb) IS
  'where each table of this database goes, and by which rule';

CREATE OR REPLACE FUNCTION route_inventory(list text) RETURNS text[]
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION route_inventory IS 'the table ids in a list, a dump or an export, as a tables argument';

-- Findings, and their registry. No function that gives findings or a report is STRICT: it raises on
-- a NULL, since no rows would read as clean.

CREATE OR REPLACE FUNCTION route_lint(rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT 'PIPELINE')
RETURNS TABLE (
  severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10
SUPPORT _route_rows_by_rules;
COMMENT ON FUNCTION route_lint IS 'what is wrong with the rules, whatever the tables';

CREATE OR REPLACE FUNCTION route_audit(
  tables text[], rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT 'PIPELINE')
RETURNS TABLE (
  severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000 ROWS 1000
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_audit(text[], jsonb, text, text) IS
  'every table and rule that will not do what its author meant: route_lint, and what the inventory shows';

CREATE OR REPLACE FUNCTION route_audit(rules jsonb)
RETURNS TABLE (
  severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb, relid oid)
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100000 ROWS 1000
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_audit(jsonb) IS
  'every finding on a pipeline that reads this database';

CREATE OR REPLACE FUNCTION _route_registry()
RETURNS TABLE (code text, severity text, summary text, help text)
AS 'MODULE_PATHNAME', 'route_registry' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 60;
COMMENT ON FUNCTION _route_registry IS 'the rows of route_finding_codes';

CREATE OR REPLACE VIEW route_finding_codes AS SELECT code, severity, summary, help FROM _route_registry();
COMMENT ON VIEW route_finding_codes IS 'every code that a finding can have';

-- What a merge makes of tables' columns and keys.

CREATE OR REPLACE FUNCTION route_sinks(
  definitions jsonb[], rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT 'PIPELINE')
RETURNS TABLE (sink_table text, source_tables text[], columns jsonb, primary_key text[], error text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 1000
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_sinks(jsonb[], jsonb, text, text) IS
  'the columns and key of each sink, if its tables arrive in the order of their ids';

CREATE OR REPLACE FUNCTION route_sinks(rules jsonb)
RETURNS TABLE (sink_table text, source_tables text[], columns jsonb, primary_key text[], error text)
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100000 ROWS 1000
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_sinks(jsonb) IS
  'the columns and key of each sink that this database''s tables reach';

CREATE OR REPLACE FUNCTION route_check(
  definitions jsonb[], rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT 'PIPELINE')
RETURNS TABLE (
  severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000 ROWS 1000
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_check IS 'route_audit, and what the tables'' columns and keys show';

CREATE OR REPLACE FUNCTION route_merge_check(
  rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT 'PIPELINE')
RETURNS TABLE (
  severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb)
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100000 ROWS 10
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_merge_check IS
  'the pipeline''s own errors, and the findings of route_audit(rules) on shared sinks';

-- The real key values of this database's tables.

-- Not PARALLEL SAFE: it reads each table in a subtransaction.
CREATE OR REPLACE FUNCTION route_key_collisions(
  rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT 'PIPELINE',
  time_budget interval DEFAULT '60 seconds', show_keys boolean DEFAULT false)
RETURNS TABLE (
  sink_table text, result text, lost_rows bigint, compared_rows bigint, key text[], table_id text,
  other_table text, example_key text, reason text)
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT COST 100000 ROWS 10
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_key_collisions IS
  'for each sink that tables of this database share, whether their rows overwrite each other';

-- Which tables move when the version, the rules or the mode change, and what to do about it.

CREATE OR REPLACE FUNCTION route_diff(
  tables text[], old_rules jsonb, new_rules jsonb,
  old_version text DEFAULT 'PIPELINE', new_version text DEFAULT 'PIPELINE',
  old_mode text DEFAULT 'PIPELINE', new_mode text DEFAULT 'PIPELINE')
RETURNS TABLE (source_table text, old_sinks text[], new_sinks text[], causes text[], error text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 1000
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_diff(text[], jsonb, jsonb, text, text, text, text) IS
  'the tables whose sinks change, and why';

CREATE OR REPLACE FUNCTION route_diff(old_rules jsonb, new_rules jsonb)
RETURNS TABLE (source_table text, old_sinks text[], new_sinks text[], causes text[], error text)
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 10000 ROWS 1000
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_diff(jsonb, jsonb) IS
  'the tables of this database whose sinks change, and why';

CREATE OR REPLACE FUNCTION route_migration_plan(
  tables text[], old_rules jsonb, new_rules jsonb,
  old_version text DEFAULT 'PIPELINE', new_version text DEFAULT 'PIPELINE',
  old_mode text DEFAULT 'PIPELINE', new_mode text DEFAULT 'PIPELINE',
  existing_sinks text[] DEFAULT '{}')
RETURNS TABLE (
  step integer, action text, old_sink text, new_sink text, source_tables text[], statement text,
  undo text, note text, final_sink text, stale_data boolean, savepoint_ok boolean)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 100
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_migration_plan(text[], jsonb, jsonb, text, text, text, text, text[]) IS
  'the steps that take the sinks from the old routing to the new, in a safe order';

CREATE OR REPLACE FUNCTION route_migration_plan(old_rules jsonb, new_rules jsonb)
RETURNS TABLE (
  step integer, action text, old_sink text, new_sink text, source_tables text[], statement text,
  undo text, note text, final_sink text, stale_data boolean, savepoint_ok boolean)
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 10000 ROWS 100
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_migration_plan(jsonb, jsonb) IS
  'the steps of a migration of this database''s tables';

CREATE OR REPLACE FUNCTION route_rewrite(
  tables text[], rules jsonb, like_version text, run_version text DEFAULT '3.7',
  mode text DEFAULT 'PIPELINE')
RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION route_rewrite IS
  'rules that route an inventory on run_version as these rules do on like_version';

CREATE OR REPLACE FUNCTION _route_suggest_add(internal, text, text) RETURNS internal
AS 'MODULE_PATHNAME', 'route_suggest_add' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION _route_suggest_add IS 'keeps a row for route_suggest';

CREATE OR REPLACE FUNCTION _route_suggest_final(internal) RETURNS jsonb
AS 'MODULE_PATHNAME', 'route_suggest_final' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION _route_suggest_final IS 'the result of route_suggest';

CREATE OR REPLACE AGGREGATE route_suggest(table_id text, sink_table text) (
  SFUNC = _route_suggest_add, STYPE = internal, FINALFUNC = _route_suggest_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE route_suggest(text, text) IS 'rules that send each table to its sinks, on 3.2 to 3.7';

-- The Markdown reports, and the trace of one table.

CREATE OR REPLACE FUNCTION route_report(
  tables text[], rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT 'PIPELINE',
  ignored_codes text[] DEFAULT '{}')
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION route_report(text[], jsonb, text, text, text[]) IS
  'the audit of an inventory, as a Markdown report';

CREATE OR REPLACE FUNCTION route_report(rules jsonb)
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION route_report(jsonb) IS
  'the audit of this database, as a Markdown report';

CREATE OR REPLACE FUNCTION route_migration_report(
  tables text[], old_rules jsonb, new_rules jsonb,
  old_version text DEFAULT 'PIPELINE', new_version text DEFAULT 'PIPELINE',
  old_mode text DEFAULT 'PIPELINE', new_mode text DEFAULT 'PIPELINE',
  existing_sinks text[] DEFAULT '{}', ignored_codes text[] DEFAULT '{}')
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION route_migration_report(text[], jsonb, jsonb, text, text, text, text, text[], text[]) IS
  'what moves, why, and the steps to take, as a Markdown report';

CREATE OR REPLACE FUNCTION route_migration_report(old_rules jsonb, new_rules jsonb)
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION route_migration_report(jsonb, jsonb) IS
  'a migration of this database''s tables, as a Markdown report';

CREATE OR REPLACE FUNCTION route_migration_runbook(
  tables text[], old_rules jsonb, new_rules jsonb,
  old_version text DEFAULT 'PIPELINE', new_version text DEFAULT 'PIPELINE',
  old_mode text DEFAULT 'PIPELINE', new_mode text DEFAULT 'PIPELINE',
  existing_sinks text[] DEFAULT '{}', ignored_codes text[] DEFAULT '{}',
  existing_is_complete boolean DEFAULT false)
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION route_migration_runbook(text[], jsonb, jsonb, text, text, text, text, text[], text[], boolean) IS
  'every step of a migration, with its commands and its undo, in Markdown';

CREATE OR REPLACE FUNCTION route_migration_runbook(old_rules jsonb, new_rules jsonb)
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION route_migration_runbook(jsonb, jsonb) IS
  'the runbook for a migration of this database''s tables';

CREATE OR REPLACE FUNCTION route_trace(
  table_id text, rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT 'PIPELINE')
RETURNS TABLE (
  stage text, outcome text, option text, rule_no integer, line integer, result text, reason text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 4;
COMMENT ON FUNCTION route_trace IS 'what each stage of a pipeline does with a table, and why';

-- Several jobs, their past, and the tables that the sink has.

CREATE OR REPLACE FUNCTION route_jobs_audit(
  tables text[], jobs jsonb, version text DEFAULT 'PIPELINE', existing_sinks text[] DEFAULT '{}',
  definitions jsonb[] DEFAULT '{}')
RETURNS TABLE (
  job text, severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000 ROWS 1000
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_jobs_audit IS
  'the findings of each job, and those across the jobs and their past';

CREATE OR REPLACE FUNCTION route_reconcile(
  tables text[], jobs jsonb, version text DEFAULT 'PIPELINE', existing_sinks text[] DEFAULT '{}',
  definitions jsonb[] DEFAULT '{}')
RETURNS TABLE (
  sink_table text, state text, frozen_sources text[], gap_sources text[], writers text[], advice text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 1000
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION route_reconcile IS
  'each sink that the jobs write, once wrote or do not know: its state, and what to do about it';

-- Stored pipelines, and the guard. route_guard creates their table and the triggers on first use.

CREATE OR REPLACE FUNCTION route_guard(
  name text, rules jsonb, level text DEFAULT 'warn', ignored_codes text[] DEFAULT '{}')
RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE;
COMMENT ON FUNCTION route_guard IS 'stores a pipeline, against which each change of schema is judged';

CREATE OR REPLACE FUNCTION _route_check_pipeline() RETURNS trigger
AS 'MODULE_PATHNAME', 'route_check_pipeline' LANGUAGE c STRICT;
COMMENT ON FUNCTION _route_check_pipeline IS 'refuses a row of route_router.pipelines that cannot be read';

CREATE OR REPLACE FUNCTION _route_watch() RETURNS event_trigger
AS 'MODULE_PATHNAME', 'route_watch' LANGUAGE c STRICT;
COMMENT ON FUNCTION _route_watch IS 'has the guard judge this transaction as it commits';

CREATE OR REPLACE FUNCTION _route_findings()
RETURNS TABLE (
  pipeline text, severity text, code text, rule_no integer, line integer, table_id text,
  sink_table text, message text, hint text, details jsonb, relid oid)
AS 'MODULE_PATHNAME', 'route_findings' LANGUAGE c STABLE COST 100000 ROWS 1000
SUPPORT _route_rows_by_tables;
COMMENT ON FUNCTION _route_findings IS 'the rows of route_findings';

CREATE OR REPLACE VIEW route_findings AS SELECT * FROM _route_findings();
COMMENT ON VIEW route_findings IS 'the audit of this database for each stored pipeline';
GRANT SELECT ON route_findings TO PUBLIC;  -- since 0.3.0

-- The bodies above are bound to their functions and operators now, for good. One that was already
-- in the extension's schema wins over a built-in if it fits the arguments more closely, and would
-- then run as whoever calls the extension. Objects below 16384 came with the server.
DO $$
DECLARE
  path text := pg_catalog.current_setting('search_path');
  stranger text;
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  WITH member AS (
    SELECT classid, objid FROM pg_depend
    WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'route_router')
  ), body AS (
    TABLE member
    UNION ALL
    SELECT r.tableoid, r.oid FROM pg_rewrite AS r
    WHERE ('pg_class'::regclass::oid, r.ev_class) IN (TABLE member)
  )
  SELECT min(pg_describe_object(refclassid, refobjid, 0)) INTO stranger
  FROM body JOIN pg_depend USING (classid, objid)
  WHERE refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass) AND refobjid >= 16384
    AND (refclassid, refobjid) NOT IN (TABLE member);
  IF stranger IS NOT NULL THEN
    RAISE duplicate_function USING
      MESSAGE = format('%s would take the place of a built-in that route_router uses', stranger),
      HINT = 'Create the extension in a schema of its own, with CREATE EXTENSION ... SCHEMA.';
  END IF;
  PERFORM set_config('search_path', path, true);
END
$$;

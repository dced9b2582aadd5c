\echo Use "ALTER EXTENSION route_router UPDATE" to load this file. \quit

-- Routing one table, reading and writing pipeline files, and the backend's cache.

CREATE OR REPLACE FUNCTION route_resolve(
  table_id text, rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS text[]
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION route_resolve IS 'the sink ids of a table, in rule order';

CREATE OR REPLACE FUNCTION route_targets(
  table_id text, rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (
  rule_no integer, sink_table text, source_pattern text, description text, captures text[],
  error text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 50 ROWS 1;
COMMENT ON FUNCTION route_targets IS 'one row for each sink of a table, with the rule that sends it there';

CREATE OR REPLACE FUNCTION route_explain(
  table_id text, rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (rule_no integer, outcome text, sink_table text, regex text, reason text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 10;
COMMENT ON FUNCTION route_explain IS 'what each rule does with a table, and why';

CREATE OR REPLACE FUNCTION route_from_yaml(yaml text, variables jsonb DEFAULT '{}')
RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION route_from_yaml IS 'a pipeline file as a rules argument, without its credentials';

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
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION route_definitions IS 'the tables of a dump, an export or a list, one definition a row';

CREATE OR REPLACE FUNCTION route_definition(relid regclass) RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION route_definition IS 'the definition of one of this database''s tables';

-- What the source selects, and where the tables of an inventory go.

CREATE OR REPLACE FUNCTION route_selects(table_id text, rules jsonb, version text DEFAULT '3.7')
RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION route_selects IS 'whether the pipeline''s source reads a table';

CREATE OR REPLACE FUNCTION route_plan(
  tables text[], rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (
  source_table text, status text, rule_no integer, sink_table text, description text, error text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 10000;
COMMENT ON FUNCTION route_plan IS 'where each table of an inventory goes, and by which rule';

CREATE OR REPLACE FUNCTION route_inventory(list text) RETURNS text[]
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION route_inventory IS 'the table ids in a list or an export, as a tables argument';

-- Findings, with and without an inventory, and their registry.

CREATE OR REPLACE FUNCTION route_lint(rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (
  severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 10;
COMMENT ON FUNCTION route_lint IS 'what is wrong with the rules, whatever the tables';

CREATE OR REPLACE FUNCTION route_audit(
  tables text[], rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (
  severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 1000;
COMMENT ON FUNCTION route_audit IS
  'every table and rule that will not do what its author meant: route_lint, and what the inventory shows';

CREATE OR REPLACE FUNCTION _route_registry()
RETURNS TABLE (code text, severity text, summary text, help text)
AS 'MODULE_PATHNAME', 'route_registry' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 60;
COMMENT ON FUNCTION _route_registry IS 'the rows of route_finding_codes';

CREATE VIEW route_finding_codes AS SELECT code, severity, summary, help FROM _route_registry();
COMMENT ON VIEW route_finding_codes IS 'every code that a finding can have';
GRANT SELECT ON route_finding_codes TO PUBLIC;

-- What a merge makes of tables' columns and keys.

CREATE OR REPLACE FUNCTION route_sinks(
  definitions jsonb[], rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (sink_table text, source_tables text[], columns jsonb, primary_key text[], error text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 1000;
COMMENT ON FUNCTION route_sinks IS
  'the columns and key of each sink, if its tables arrive in the order of their ids';

CREATE OR REPLACE FUNCTION route_check(
  definitions jsonb[], rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (
  severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 1000;
COMMENT ON FUNCTION route_check IS 'route_audit, and what the tables'' columns and keys show';

CREATE OR REPLACE FUNCTION route_merge_check(
  rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (
  severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb)
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100000 ROWS 10;
COMMENT ON FUNCTION route_merge_check IS
  'the tables of this database that share a sink, and differ in columns or primary key';

-- The real key values of this database's tables.

-- Not PARALLEL SAFE: it reads each table in a subtransaction.
CREATE OR REPLACE FUNCTION route_key_collisions(
  rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7',
  time_budget interval DEFAULT '60 seconds', show_keys boolean DEFAULT false)
RETURNS TABLE (
  sink_table text, result text, lost_rows bigint, compared_rows bigint, key text[], table_id text,
  other_table text, example_key text, reason text)
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT COST 100000 ROWS 10;
COMMENT ON FUNCTION route_key_collisions IS
  'for each sink that tables of this database share, whether their rows overwrite each other';

-- Which tables move when the version, the rules or the mode change, and what to do about it.

CREATE OR REPLACE FUNCTION route_diff(
  tables text[], old_rules jsonb, new_rules jsonb,
  old_version text DEFAULT '3.7', new_version text DEFAULT '3.7',
  old_mode text DEFAULT 'PIPELINE', new_mode text DEFAULT 'PIPELINE')
RETURNS TABLE (source_table text, old_sinks text[], new_sinks text[], causes text[], error text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 1000;
COMMENT ON FUNCTION route_diff IS 'the tables whose sinks change, and why';

CREATE OR REPLACE FUNCTION route_migration_plan(
  tables text[], old_rules jsonb, new_rules jsonb,
  old_version text DEFAULT '3.7', new_version text DEFAULT '3.7',
  old_mode text DEFAULT 'PIPELINE', new_mode text DEFAULT 'PIPELINE',
  existing_sinks text[] DEFAULT '{}')
RETURNS TABLE (
  step integer, action text, old_sink text, new_sink text, source_tables text[], statement text,
  undo text, note text, final_sink text, stale_data boolean, savepoint_ok boolean)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 100;
COMMENT ON FUNCTION route_migration_plan IS 'the steps that take the sinks from the old routing to the new, in a safe order';

CREATE OR REPLACE FUNCTION route_rewrite(
  tables text[], rules jsonb, like_version text, run_version text DEFAULT '3.7',
  mode text DEFAULT 'PIPELINE')
RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION route_rewrite IS
  'rules that route an inventory on run_version as these rules do on like_version';

-- The Markdown reports, and the trace of one table.

CREATE OR REPLACE FUNCTION route_report(
  tables text[], rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7',
  ignored_codes text[] DEFAULT '{}')
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION route_report IS 'the audit of an inventory, as a Markdown report';

CREATE OR REPLACE FUNCTION route_migration_report(
  tables text[], old_rules jsonb, new_rules jsonb,
  old_version text DEFAULT '3.7', new_version text DEFAULT '3.7',
  old_mode text DEFAULT 'PIPELINE', new_mode text DEFAULT 'PIPELINE',
  existing_sinks text[] DEFAULT '{}', ignored_codes text[] DEFAULT '{}')
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION route_migration_report IS 'what moves, why, and the steps to take, as a Markdown report';

CREATE OR REPLACE FUNCTION route_migration_runbook(
  tables text[], old_rules jsonb, new_rules jsonb,
  old_version text DEFAULT '3.7', new_version text DEFAULT '3.7',
  old_mode text DEFAULT 'PIPELINE', new_mode text DEFAULT 'PIPELINE',
  existing_sinks text[] DEFAULT '{}', ignored_codes text[] DEFAULT '{}',
  existing_is_complete boolean DEFAULT false)
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION route_migration_runbook IS 'every step of a migration, with its commands and its undo, in Markdown';

CREATE OR REPLACE FUNCTION route_trace(
  table_id text, rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (
  stage text, outcome text, option text, rule_no integer, line integer, result text, reason text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 4;
COMMENT ON FUNCTION route_trace IS 'what each stage of a pipeline does with a table, and why';

-- Several jobs, their past, and the tables that the sink has.

CREATE OR REPLACE FUNCTION route_jobs_audit(
  tables text[], jobs jsonb, version text DEFAULT '3.7', existing_sinks text[] DEFAULT '{}',
  definitions jsonb[] DEFAULT '{}')
RETURNS TABLE (
  job text, severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 1000;
COMMENT ON FUNCTION route_jobs_audit IS
  'the findings of each job, and those across the jobs and their past';

CREATE OR REPLACE FUNCTION route_reconcile(
  tables text[], jobs jsonb, version text DEFAULT '3.7', existing_sinks text[] DEFAULT '{}',
  definitions jsonb[] DEFAULT '{}')
RETURNS TABLE (
  sink_table text, state text, frozen_sources text[], gap_sources text[], writers text[], advice text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 1000;
COMMENT ON FUNCTION route_reconcile IS
  'each sink that the jobs write, once wrote or do not know: its state, and what to do about it';

-- The private objects of the previous release that this one lacks. Only the upgrade script has this.

DROP ROUTINE
  _route_audit_outcome, _route_catalog_scope, _route_census_of, _route_command,
  _route_command_codes, _route_command_csv, _route_command_json, _route_command_markdown,
  _route_command_rewrite, _route_csv_cell, _route_destinations, _route_exit_status, _route_families,
  _route_family_key, _route_family_name, _route_family_total, _route_inventory_facts,
  _route_inventory_file, _route_itinerary_of, _route_json_inputs, _route_json_items,
  _route_largest_families, _route_links, _route_md_block, _route_md_cause, _route_md_code,
  _route_md_count, _route_md_counts, _route_md_destination, _route_md_diagram, _route_md_families,
  _route_md_finding, _route_md_first, _route_md_inputs, _route_md_inventory, _route_md_join,
  _route_md_list, _route_md_migration_verdict, _route_md_move, _route_md_moves, _route_md_number,
  _route_md_placement, _route_md_plan, _route_md_prose, _route_md_refusal, _route_md_row,
  _route_md_rules, _route_md_section, _route_md_sentence, _route_md_setup, _route_md_step_range,
  _route_md_steps_alike, _route_md_sum_note, _route_md_table, _route_md_tally, _route_md_unchecked,
  _route_md_verdict, _route_mermaid_edges, _route_mermaid_family, _route_mermaid_label,
  _route_migration_outcome, _route_move_counts, _route_move_destinations, _route_pipeline_facts,
  _route_pipeline_file, _route_plan_destinations, _route_review_of, _route_routable,
  _route_schedule, _route_scope_findings, _route_setup_of, _route_severity_rank, _route_sha256,
  _route_sink_pairs, _route_step_procedure, _route_step_warnings, _route_widen_family;

DROP ROUTINE
  _route_column_changes, _route_columns, _route_key, _route_merged_tables, _route_quote,
  _route_shared_deliveries;

DROP TYPE
  _route_census, _route_destination, _route_family, _route_itinerary, _route_outcome,
  _route_reported, _route_review, _route_scope, _route_setup, _route_shown_step;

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

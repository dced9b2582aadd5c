
-- The Markdown reports, and the trace of one table.

CREATE FUNCTION route_report(
  tables text[], rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7',
  ignored_codes text[] DEFAULT '{}')
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION route_report IS 'the audit of an inventory, as a Markdown report';

CREATE FUNCTION route_migration_report(
  tables text[], old_rules jsonb, new_rules jsonb,
  old_version text DEFAULT '3.7', new_version text DEFAULT '3.7',
  old_mode text DEFAULT 'PIPELINE', new_mode text DEFAULT 'PIPELINE',
  existing_sinks text[] DEFAULT '{}', ignored_codes text[] DEFAULT '{}')
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION route_migration_report IS 'what moves, why, and the steps to take, as a Markdown report';

CREATE FUNCTION route_migration_runbook(
  tables text[], old_rules jsonb, new_rules jsonb,
  old_version text DEFAULT '3.7', new_version text DEFAULT '3.7',
  old_mode text DEFAULT 'PIPELINE', new_mode text DEFAULT 'PIPELINE',
  existing_sinks text[] DEFAULT '{}', ignored_codes text[] DEFAULT '{}',
  existing_is_complete boolean DEFAULT false)
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION route_migration_runbook IS 'every step of a migration, with its commands and its undo, in Markdown';

CREATE FUNCTION route_trace(
  table_id text, rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (
  stage text, outcome text, option text, rule_no integer, line integer, result text, reason text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 4;
COMMENT ON FUNCTION route_trace IS 'what each stage of a pipeline does with a table, and why';

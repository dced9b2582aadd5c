
-- Which tables move when the version, the rules or the mode change, and what to do about it.

CREATE FUNCTION route_diff(
  tables text[], old_rules jsonb, new_rules jsonb,
  old_version text DEFAULT '3.7', new_version text DEFAULT '3.7',
  old_mode text DEFAULT 'PIPELINE', new_mode text DEFAULT 'PIPELINE')
RETURNS TABLE (source_table text, old_sinks text[], new_sinks text[], causes text[], error text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 1000;
COMMENT ON FUNCTION route_diff IS 'the tables whose sinks change, and why';

CREATE FUNCTION route_migration_plan(
  tables text[], old_rules jsonb, new_rules jsonb,
  old_version text DEFAULT '3.7', new_version text DEFAULT '3.7',
  old_mode text DEFAULT 'PIPELINE', new_mode text DEFAULT 'PIPELINE',
  existing_sinks text[] DEFAULT '{}')
RETURNS TABLE (
  step integer, action text, old_sink text, new_sink text, source_tables text[], statement text,
  undo text, note text, final_sink text, stale_data boolean, savepoint_ok boolean)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 100;
COMMENT ON FUNCTION route_migration_plan IS 'the steps that take the sinks from the old routing to the new, in a safe order';

CREATE FUNCTION route_rewrite(
  tables text[], rules jsonb, like_version text, run_version text DEFAULT '3.7',
  mode text DEFAULT 'PIPELINE')
RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION route_rewrite IS
  'rules that route an inventory on run_version as these rules do on like_version';

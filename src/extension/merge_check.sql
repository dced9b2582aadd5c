
-- What a merge makes of tables' columns and keys.

CREATE FUNCTION route_sinks(
  definitions jsonb[], rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (sink_table text, source_tables text[], columns jsonb, primary_key text[], error text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 1000;
COMMENT ON FUNCTION route_sinks IS
  'the columns and key of each sink, if its tables arrive in the order of their ids';

CREATE FUNCTION route_check(
  definitions jsonb[], rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (
  severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 1000;
COMMENT ON FUNCTION route_check IS 'route_audit, and what the tables'' columns and keys show';

CREATE FUNCTION route_merge_check(
  rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (
  severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb)
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100000 ROWS 10;
COMMENT ON FUNCTION route_merge_check IS
  'the tables of this database that share a sink, and differ in columns or primary key';


-- Several jobs, their past, and the tables that the sink has.

CREATE FUNCTION route_jobs_audit(
  tables text[], jobs jsonb, version text DEFAULT '3.7', existing_sinks text[] DEFAULT '{}',
  definitions jsonb[] DEFAULT '{}')
RETURNS TABLE (
  job text, severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 1000;
COMMENT ON FUNCTION route_jobs_audit IS
  'the findings of each job, and those across the jobs and their past';

CREATE FUNCTION route_reconcile(
  tables text[], jobs jsonb, version text DEFAULT '3.7', existing_sinks text[] DEFAULT '{}',
  definitions jsonb[] DEFAULT '{}')
RETURNS TABLE (
  sink_table text, state text, frozen_sources text[], gap_sources text[], writers text[], advice text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 1000;
COMMENT ON FUNCTION route_reconcile IS
  'each sink that the jobs write, once wrote or do not know: its state, and what to do about it';


-- Findings, with and without an inventory, and their registry.

CREATE FUNCTION route_lint(rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (
  severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 10;
COMMENT ON FUNCTION route_lint IS 'what is wrong with the rules, whatever the tables';

CREATE FUNCTION route_audit(
  tables text[], rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (
  severity text, code text, rule_no integer, line integer, table_id text, sink_table text,
  message text, hint text, details jsonb)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 1000;
COMMENT ON FUNCTION route_audit IS
  'every table and rule that will not do what its author meant: route_lint, and what the inventory shows';

CREATE FUNCTION _route_registry()
RETURNS TABLE (code text, severity text, summary text, help text)
AS 'MODULE_PATHNAME', 'route_registry' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 60;
COMMENT ON FUNCTION _route_registry IS 'the rows of route_finding_codes';

CREATE VIEW route_finding_codes AS SELECT code, severity, summary, help FROM _route_registry();
COMMENT ON VIEW route_finding_codes IS 'every code that a finding can have';
GRANT SELECT ON route_finding_codes TO PUBLIC;

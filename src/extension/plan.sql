
-- What the source selects, and where the tables of an inventory go.

CREATE FUNCTION route_selects(table_id text, rules jsonb, version text DEFAULT '3.7')
RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION route_selects IS 'whether the pipeline''s source reads a table';

CREATE FUNCTION route_plan(
  tables text[], rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7')
RETURNS TABLE (
  source_table text, status text, rule_no integer, sink_table text, description text, error text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 10000;
COMMENT ON FUNCTION route_plan IS 'where each table of an inventory goes, and by which rule';

CREATE FUNCTION route_inventory(list text) RETURNS text[]
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION route_inventory IS 'the table ids in a list or an export, as a tables argument';


-- The real key values of this database's tables.

-- Not PARALLEL SAFE: it reads each table in a subtransaction.
CREATE FUNCTION route_key_collisions(
  rules jsonb, mode text DEFAULT 'PIPELINE', version text DEFAULT '3.7',
  time_budget interval DEFAULT '60 seconds', show_keys boolean DEFAULT false)
RETURNS TABLE (
  sink_table text, result text, lost_rows bigint, compared_rows bigint, key text[], table_id text,
  other_table text, example_key text, reason text)
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT COST 100000 ROWS 10;
COMMENT ON FUNCTION route_key_collisions IS
  'for each sink that tables of this database share, whether their rows overwrite each other';

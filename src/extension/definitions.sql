
-- Table definitions, from a file's content or from this database.

CREATE FUNCTION route_definitions(content text, default_database text DEFAULT '')
RETURNS SETOF jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION route_definitions IS 'the tables of a dump, an export or a list, one definition a row';

CREATE FUNCTION route_definition(relid regclass) RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION route_definition IS 'the definition of one of this database''s tables';

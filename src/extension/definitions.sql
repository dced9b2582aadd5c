
-- Table definitions from a file's content.

CREATE FUNCTION route_definitions(content text, default_database text DEFAULT '')
RETURNS SETOF jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION route_definitions IS 'the tables of a dump, an export or a list, one definition a row';


-- This database's tables, as an inventory.

CREATE FUNCTION _route_id_part(part name) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
  SELECT (CASE WHEN strpos(part::text, '.') = 0 THEN part::text
               ELSE '"' || replace(part::text, '"', '""') || '"' END) COLLATE "default";
END;
COMMENT ON FUNCTION _route_id_part IS 'a name as a part of a table id: in double quotes if it holds a dot';

-- Measuring waits for a table that is locked. The planner leaves out a STABLE function whose column
-- a query does not ask for, which it would not do for pg_total_relation_size itself.
CREATE FUNCTION _route_bytes(relid oid) RETURNS bigint
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN pg_total_relation_size(relid);
COMMENT ON FUNCTION _route_bytes IS 'the size of a table with its indexes';

CREATE VIEW route_catalog AS
SELECT id.table_id,
       _route_id_part(current_database()) || '.' || id.table_id AS qualified_id,
       c.oid AS relid,
       CASE WHEN c.relkind = 'f' THEN 'foreign table'
            WHEN c.relispartition THEN 'partition'
            ELSE 'table' END AS kind,
       CASE WHEN c.reltuples >= 0 THEN c.reltuples::bigint END AS estimated_rows,
       CASE WHEN c.relkind = 'r' THEN _route_bytes(c.oid) END AS bytes
FROM pg_class AS c
JOIN pg_namespace AS n ON n.oid = c.relnamespace
CROSS JOIN LATERAL (
  SELECT _route_id_part(n.nspname) || '.' || _route_id_part(c.relname) AS table_id) AS id
WHERE c.relkind IN ('r', 'f')
  AND c.relpersistence <> 't'
  AND n.nspname <> 'information_schema' AND NOT starts_with(n.nspname, 'pg_')
  AND NOT EXISTS (
    SELECT FROM pg_depend AS d
    WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')
ORDER BY convert_to(id.table_id, 'UTF8');
COMMENT ON VIEW route_catalog IS 'this database''s user tables, with the ids that Flink CDC gives them';
GRANT SELECT ON route_catalog TO PUBLIC;

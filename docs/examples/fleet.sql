-- One inventory of several PostgreSQL servers, through postgres_fdw. See docs/fleet.md.

CREATE SCHEMA fleet;
CREATE TABLE fleet.shards (server name PRIMARY KEY);

-- Fills the schema `server` with foreign tables on that server's system catalogs.
CREATE PROCEDURE fleet.import_catalogs(server name) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($sql$
    CREATE SCHEMA %1$I;
    CREATE FOREIGN TABLE %1$I.pg_namespace (oid oid, nspname name)
      SERVER %1$I OPTIONS (schema_name 'pg_catalog');
    CREATE FOREIGN TABLE %1$I.pg_class (
      oid oid, relname name, relnamespace oid, relkind "char", relpersistence "char")
      SERVER %1$I OPTIONS (schema_name 'pg_catalog', fetch_size '10000');
    CREATE FOREIGN TABLE %1$I.pg_depend (classid oid, objid oid, deptype "char")
      SERVER %1$I OPTIONS (schema_name 'pg_catalog', fetch_size '10000');
    CREATE FOREIGN TABLE %1$I.pg_extension (extname name, extnamespace oid)
      SERVER %1$I OPTIONS (schema_name 'pg_catalog');
    CREATE FOREIGN TABLE %1$I.information_schema_catalog_name (catalog_name name)
      SERVER %1$I OPTIONS (schema_name 'information_schema');
  $sql$, server);
END $$;

-- A name that holds a dot is quoted, as in route_catalog.
CREATE FUNCTION fleet.id_part(part name) RETURNS text IMMUTABLE
RETURN CASE WHEN strpos(part, '.') = 0 THEN part::text ELSE '"' || replace(part, '"', '""') || '"' END;

-- Makes `server`.route_catalog, and adds it to the view fleet.catalog.
CREATE PROCEDURE fleet.add_shard(server name) LANGUAGE plpgsql AS $$
DECLARE
  extension_schema name;
BEGIN
  CALL fleet.import_catalogs(server);
  EXECUTE format($sql$
    SELECT n.nspname
    FROM %1$I.pg_extension AS e JOIN %1$I.pg_namespace AS n ON n.oid = e.extnamespace
    WHERE extname = 'route_router'
  $sql$, server) INTO extension_schema;

  IF extension_schema IS NOT NULL THEN
    EXECUTE format($sql$
      CREATE FOREIGN TABLE %1$I.route_catalog (table_id text, qualified_id text)
        SERVER %1$I OPTIONS (schema_name %2$L, fetch_size '10000');
    $sql$, server, extension_schema);
  ELSE
    EXECUTE format($sql$
      CREATE VIEW %1$I.route_catalog AS
      SELECT table_id COLLATE "default",
             (SELECT fleet.id_part(catalog_name) FROM %1$I.information_schema_catalog_name)
               || '.' || table_id COLLATE "default" AS qualified_id
      FROM %1$I.pg_class AS c
      JOIN %1$I.pg_namespace AS n ON n.oid = c.relnamespace,
      LATERAL (SELECT fleet.id_part(nspname) || '.' || fleet.id_part(relname) AS table_id) AS id
      WHERE relkind IN ('r', 'f') AND relpersistence <> 't'
        AND nspname <> 'information_schema' AND NOT starts_with(nspname, 'pg_')
        AND c.oid NOT IN (
          SELECT objid FROM %1$I.pg_depend
          WHERE classid = 'pg_catalog.pg_class'::regclass::oid AND deptype = 'e');
    $sql$, server);
  END IF;

  INSERT INTO fleet.shards VALUES (server) ON CONFLICT DO NOTHING;
  CALL fleet.rebuild();
END $$;

CREATE PROCEDURE fleet.rebuild() LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE 'CREATE OR REPLACE VIEW fleet.catalog AS ' || (
    SELECT string_agg(
      format('SELECT %1$L::text AS server, table_id, qualified_id FROM %1$I.route_catalog', server),
      ' UNION ALL ' ORDER BY server)
    FROM fleet.shards);
END $$;

-- The inventories and rule sets of routing_bench.sh. The rules state Flink CDC 3.7.

-- A million distinct ids in random order, each of which one rule of `size` matches.
CREATE FUNCTION make_ids(shape text, size integer) RETURNS SETOF text
BEGIN ATOMIC
  SELECT CASE shape
           WHEN 'literal' THEN 'svc' || k || '_customer_db_' || n % 64 || '.orders_' || n
           WHEN 'wildcard' THEN 'eu_customer_db_' || n % 64 || '.t' || k || '_' || n
           -- Only `size` distinct ids can match plain names; the rest differ from one in a number.
           WHEN 'names' THEN 'customer_db_' || k % 100 || '.orders_' || i
           WHEN 'none' THEN 'svc' || k || '_customer_db_x' || n % 64 || '.orders_' || n
           WHEN 'miss' THEN 'billing_ledger_db_' || n % 64 || '.entries_' || i
           WHEN 'no literal' THEN repeat('x', 1 + k % 32) || n % 64 || '.' || repeat('y', 1 + k / 32) || n
         END
  FROM generate_series(0, 999999) i, LATERAL (SELECT i % size, i / size) parts(k, n)
  ORDER BY hashint4(i);
END;

CREATE FUNCTION make_rules(shape text, size integer) RETURNS jsonb IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
  SELECT jsonb_build_object('flink-cdc', '3.7', 'route', jsonb_agg(jsonb_build_object(
           'source-table', CASE shape
             WHEN 'wildcard' THEN '\.*_customer_db_\d+.t' || k || '_(\d+)'
             WHEN 'names' THEN 'customer_db_' || k % 100 || '.orders_' || k
             WHEN 'no literal' THEN '[a-z]{' || 1 + k % 32 || '}\d+.[a-z]{' || 1 + k / 32 || '}(\d+)'
             ELSE 'svc' || k || '_customer_db_\d+.(\.*)' END,
           'sink-table', 'ods.t' || k || CASE shape WHEN 'names' THEN '' ELSE '_$1' END) ORDER BY k))
  FROM generate_series(0, size - 1) k;
END;

-- PostgreSQL keeps a short value in the row; the description makes even one rule TOASTed.
CREATE TABLE pipelines (n integer, rules jsonb);
ALTER TABLE pipelines ALTER rules SET STORAGE EXTERNAL;
CREATE TABLE ids (id text);

CREATE PROCEDURE prepare(shape text, size integer) LANGUAGE sql AS $$
  TRUNCATE ids, pipelines;
  INSERT INTO ids SELECT make_ids(shape, size);
  INSERT INTO pipelines
  SELECT n, jsonb_set(make_rules(shape, size), '{route, 0, description}', to_jsonb(repeat(n::text, 9000)))
  FROM generate_series(0, 1) n;
$$;

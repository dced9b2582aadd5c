-- Large and hostile inputs, for survival_test.sh and limits_bench.sh.

CREATE FUNCTION rule(source text, sink text = 'o.t') RETURNS jsonb IMMUTABLE
RETURN jsonb_build_object('source-table', source, 'sink-table', sink);

CREATE FUNCTION many_rules(count integer) RETURNS jsonb IMMUTABLE
RETURN (SELECT jsonb_agg(rule('svc' || k || '_db_\d+.(t|u)_(\.*)', 'o.t' || k || '_$2') ORDER BY k)
        FROM generate_series(1, count) k);

CREATE FUNCTION names(prefix text, count integer, separator text) RETURNS text IMMUTABLE
RETURN (SELECT string_agg(prefix || k, separator ORDER BY k) FROM generate_series(1, count) k);

-- The query's one value, or its SQLSTATE.
CREATE FUNCTION outcome(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  result text;
BEGIN
  EXECUTE 'SELECT (' || query || ')::text' INTO result;
  RETURN result;
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE;
END $$;

CREATE FUNCTION status_kb(field text) RETURNS bigint
RETURN substring(pg_read_file('/proc/self/status') FROM field || ':\s*(\d+)')::bigint;

-- Lets this backend grow by only so much more.
CREATE PROCEDURE cap_memory(megabytes integer) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM route_resolve('a', '[]');
  EXECUTE format('COPY (SELECT WHERE false) TO PROGRAM ''prlimit --pid %s --as=%s:''',
                 pg_backend_pid(), (status_kb('VmSize') + megabytes * 1024) * 1024);
END $$;

-- Work that takes long in one call, by what it spends its time on.
CREATE TABLE slow (name text, id text, rules jsonb, yaml text);
INSERT INTO slow VALUES
  ('matching', 'db.' || repeat('a', 60) || 'cb', jsonb_build_array(rule('db.(a*)(?:a+)+\1b')), NULL),
  ('matching many rules', 'db.' || repeat('a', 900) || 'k',
   (SELECT jsonb_agg(rule('db.(\w+_?)+[^k]')) FROM generate_series(1, 2000)), NULL),
  ('compiling many rules', 'db.t', many_rules(100000), NULL),
  ('compiling large patterns', 'db.t',
   (SELECT jsonb_agg(rule(k || repeat('(?:a|b)?|', 110000))) FROM generate_series(1, 4) k), NULL),
  ('reading YAML', NULL, NULL, repeat(E'- source-table: db.t_\\d+\n  sink-table: o.t\n', 100000));

CREATE FUNCTION run_slow(work text) RETURNS text
RETURN (SELECT coalesce(route_resolve(id, rules)::text, jsonb_typeof(route_from_yaml(yaml)))
        FROM slow WHERE name = work);

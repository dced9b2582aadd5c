-- The planner's row estimates follow the inventory. A database of its own has a known set of tables.
SELECT current_database() AS regression \gset
CREATE DATABASE route_router_estimates;
\connect route_router_estimates
CREATE EXTENSION route_router;

CREATE FUNCTION estimate(query text) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
  RETURN (plan #>> '{0,Plan,Plan Rows}')::numeric::bigint;
END $$;
CREATE TABLE listed AS SELECT n, 'db.t_' || n AS id FROM generate_series(1, 500) AS n;
CREATE TABLE stored AS SELECT '{a.b}'::text[] AS ids;
CREATE DOMAIN id_list AS text[];
ANALYZE listed, stored;

-- route_plan has a row for each table. 10000 is for an inventory of unknown size.
SELECT tables, estimate(format($$SELECT * FROM route_plan(%s, '[]')$$, tables))
FROM (VALUES ($$'{a.b, a.c, a.d}'$$),
             ($$'{{a.b, a.c}, {a.d, a.e}}'$$),
             ($$'{a.b, a.c}'::id_list$$),
             ($$'{}'$$),
             ($$NULL$$),
             ($$route_inventory(E'a.b\na.c')$$),
             ($$ARRAY['a.b', random()::text]$$),
             ($$ARRAY[ARRAY['a.b', random()::text]]$$),
             ($$ARRAY(SELECT id FROM listed)$$),
             ($$ARRAY(SELECT id::varchar FROM listed LIMIT 40)$$),
             ($$ARRAY(SELECT id FROM listed WHERE false)$$),
             ($$(SELECT array_agg(id) FROM listed)$$),
             ($$(SELECT coalesce(array_agg(id), '{}') FROM listed)$$),
             ($$(SELECT array_agg(a.id) FROM listed AS a, generate_series(1, 3))$$),
             ($$(SELECT array_agg(id) FROM listed GROUP BY n LIMIT 1)$$),
             ($$(SELECT array_agg(ids) FROM stored)$$),
             ($$(SELECT '{a.b, a.c}'::id_list)$$),
             ($$(SELECT ids FROM stored)$$),
             ($$(SELECT ids FROM stored UNION SELECT '{a.c}')$$),
             ($$(VALUES ('{a.b}'::text[]), ('{a.c}') LIMIT 1)$$)) AS v (tables);

-- The array comes from elsewhere in the query.
SELECT estimate($$SELECT p.* FROM (SELECT array_agg(id) AS ids FROM listed) AS i, route_plan(ids, '[]') AS p$$)
         AS from_subquery,
       estimate($$SELECT p.* FROM stored, route_plan(ARRAY(SELECT id || ids[1] FROM listed), '[]') AS p$$)
         AS correlated,
       estimate($$SELECT route_plan(array_agg(id), '[]') FROM listed$$) AS in_select_list,
       estimate($$WITH i AS MATERIALIZED (SELECT array_agg(id) AS ids FROM listed)
                  SELECT p.* FROM i, route_plan(ids, '[]') AS p$$) AS materialized;

-- A parameter counts only where the plan is made for its value.
PREPARE planned(text[]) AS SELECT * FROM route_plan($1, '[]');
SELECT estimate($$EXECUTE planned('{a.b, a.c}')$$) AS custom, estimate('EXECUTE planned(NULL)') AS of_null;
SET plan_cache_mode = force_generic_plan;
SELECT estimate($$EXECUTE planned('{a.b, a.c}')$$) AS generic;
RESET plan_cache_mode;

-- This database has two tables, and then five. Views, indexes and temporary tables do not count.
SELECT estimate($$SELECT * FROM route_plan('[]')$$) AS this_database;
SELECT format('CREATE TABLE shard_%s (id serial PRIMARY KEY)', n) FROM generate_series(1, 3) AS n \gexec
CREATE TEMP TABLE scratch ();
SELECT estimate($$SELECT * FROM route_plan('[]')$$) AS this_database;

-- The other functions give fewer rows than tables, or follow a file or the rules.
SELECT call, estimate('SELECT * FROM ' || call)
FROM (VALUES ($$route_audit(ARRAY(SELECT id FROM listed), '[]')$$),
             ($$route_audit('{a.b, a.c, a.d}', '[]')$$),
             ($$route_audit(NULL, '[]')$$),
             ($$route_check(ARRAY['{"id": "a.b"}', '{"id": "a.c"}']::jsonb[], '[]')$$),
             ($$route_diff(new_rules => '[]', old_rules => '[]', tables => '{a.b, a.c}')$$),
             ($$route_jobs_audit('{}', '[]', existing_sinks => '{a.b, a.c}')$$),
             ($$route_definitions(E'a.b\na.c\na.d')$$),
             ($$route_definitions('CREATE TABLE a (n int); CREATE TABLE b (n int);')$$),
             ($$route_definitions(NULL)$$),
             ($$route_explain('a.b', '[{}, {}, {}]')$$),
             ($$route_explain('a.b', '{"route": [{}, {}]}')$$),
             ($$route_explain('a.b', '{"route": 7}')$$),
             ($$route_explain('a.b', '7')$$),
             ($$route_lint(NULL)$$)) AS v (call);

\connect :regression
DROP DATABASE route_router_estimates WITH (FORCE);

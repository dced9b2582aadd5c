-- Every public function and view, one query a line. Each name has its schema, so that any search
-- path will do. The arguments come from a table, so that the planner cannot compute an answer.
SELECT :ext.route_resolve(id, rules, mode, old) FROM sample.input;
SELECT r.* FROM sample.input, :ext.route_targets(id, rules, mode, new) r;
SELECT r.* FROM sample.input, :ext.route_explain(id, rules, mode, new) r;
SELECT r.* FROM sample.input, pg_catalog.jsonb_path_query(:ext.route_from_yaml(yaml, variables), '$.route[*]') r;
SELECT :ext.route_to_yaml(rules) FROM sample.input;
SELECT :ext.route_inventory(list) FROM sample.input;
SELECT d FROM sample.input, :ext.route_definitions(list) d;
SELECT :ext.route_selects(id, rules, new) FROM sample.input;
SELECT table_id, kind FROM :ext.route_catalog;
SELECT :ext.route_definition('sample.input');
SELECT r.* FROM sample.input, :ext.route_plan(tables, rules, mode, old) r;
SELECT r.* FROM sample.input, :ext.route_lint(bad, mode, new) r;
SELECT r.* FROM sample.input, :ext.route_audit(tables, rules, mode, old) r;
SELECT severity, code, table_id, message, hint FROM sample.input, :ext.route_merge_check(rules, mode, new);
SELECT r.* FROM sample.input, :ext.route_sinks(ARRAY(SELECT :ext.route_definitions(list)), rules, mode, new) r;
SELECT r.* FROM sample.input, :ext.route_check(ARRAY(SELECT :ext.route_definitions(list)), bad, mode, new) r;
SELECT r.* FROM sample.input, :ext.route_key_collisions(rules, mode, new) r;
SELECT r.* FROM sample.input, :ext.route_diff(tables, rules, rules, old, new, mode, mode) r;
SELECT r.* FROM sample.input, :ext.route_migration_plan(tables, rules, rules, old, new, mode, mode, existing) r;
SELECT r.* FROM sample.input, :ext.route_migration_plan(tables, rules, changed, new, new, mode, mode, existing) r;
SELECT :ext.route_to_yaml(:ext.route_rewrite(tables, rules, old, new, mode)) FROM sample.input;
SELECT :ext.route_report(tables, rules, mode, old) FROM sample.input;
SELECT :ext.route_report(tables, bad, mode, new) FROM sample.input;
SELECT :ext.route_migration_report(tables, rules, rules, old, new, mode, mode, existing) FROM sample.input;
SELECT :ext.route_migration_report(tables, rules, changed, new, new, mode, mode, existing) FROM sample.input;
SELECT * FROM :ext.route_finding_codes;

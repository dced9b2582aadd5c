-- Calls that fail with a name in the message, the detail or the hint.
SELECT :ext.route_resolve(id, bad, mode, '3.5') FROM sample.input;
SELECT :ext.route_resolve(id, bad, mode, new) FROM sample.input;
SELECT :ext.route_resolve(id, rules, id) FROM sample.input;
SELECT :ext.route_from_yaml(id) FROM sample.input;

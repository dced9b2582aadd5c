#!/bin/bash
# route_plan and route_audit on 3.7, for 100,000 and 1,000,000 tables in random order and 100 rules.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh

sql "
CREATE TABLE inventory (size integer, tables text[]);
ALTER TABLE inventory ALTER tables SET STORAGE EXTERNAL;
INSERT INTO inventory
SELECT size, ARRAY(SELECT format('svc%s_db_%s.orders_%s', i % 100, i / 100 % 100, i / 10000)
                   FROM generate_series(0, size - 2) AS i ORDER BY md5(i::text))
             || 'svc1_db_1.refunds'::text
FROM unnest(ARRAY[100000, 1000000]) AS size;

CREATE TABLE pipeline AS
SELECT name, jsonb_build_object(
         'flink-cdc', '3.7',
         'source', '{\"type\": \"mysql\", \"tables\": \"svc\\\\.*.\\\\.*\"}'::jsonb,
         'sink', '{\"type\": \"doris\"}'::jsonb,
         'route', jsonb_agg(jsonb_build_object('source-table', replace(source, 'K', k::text),
                                               'sink-table', replace(sink, 'K', k::text)))) AS rules
FROM (VALUES ('a sink per rule', 'svcK_db_\d+.orders_\d+', 'ods.orders_K'),
             ('a sink per table', 'svcK_db_(\d+).orders_(\d+)', 'ods.t_K_\$1_\$2'),
             ('all unrouted', 'svcK_db_\d+.invoices_\d+', 'ods.invoices_K'),
             ('all in one sink', 'svcK_db_\d+.orders_\d+', 'ods.orders'),
             ('one mixed sink', 'svcK_db_\d+.\.*', 'ods.all')) AS v (name, source, sink),
     generate_series(0, 99) AS k
GROUP BY name"

query() {
  echo "SELECT count(*) FROM $1((SELECT tables FROM inventory WHERE size = $2),
                                (SELECT rules FROM pipeline WHERE name = '$3'))"
}

for name in 'a sink per rule' 'a sink per table' 'all unrouted' 'all in one sink' 'one mixed sink'; do
  read -r small_plan plan small_audit audit < <(best_ms '' \
    "$(query route_plan 100000 "$name")" "$(query route_plan 1000000 "$name")" \
    "$(query route_audit 100000 "$name")" "$(query route_audit 1000000 "$name")")
  ratio "3.7, $name: plan, 1M to 100k" "$plan" "$small_plan" 13
  ratio "3.7, $name: audit, 1M to 100k" "$audit" "$small_audit" 13
  ratio "3.7, $name: audit to plan, 100k" "$small_audit" "$small_plan" 5
  ratio "3.7, $name: audit to plan, 1M" "$audit" "$plan" 5
done

# Each table has an entry of its own in the topic mapping. A migration asks two mappings in turn.
sql "
CREATE TABLE mapped AS
SELECT size, array_agg('db.t_' || i) AS tables,
       jsonb_build_object('sink', jsonb_build_object('type', 'kafka',
         'sink.tableId-to-topic.mapping', string_agg(format('db.t_%s:a%s', i, i), ';'))) AS old,
       jsonb_build_object('sink', jsonb_build_object('type', 'kafka',
         'sink.tableId-to-topic.mapping', string_agg(format('ods.t_%s:b%s', i, i), ';')),
         'route', '[{\"source-table\": \"db.(\\\\w+)\", \"sink-table\": \"ods.\$1\"}]'::jsonb) AS new
FROM unnest(ARRAY[2000, 20000]) AS size, generate_series(1, size) AS i
GROUP BY size"
for call in "route_audit(tables, new, version => '3.7')" 'route_migration_plan(tables, old, new)'; do
  read -r small large < <(best_ms 'SET route_router.cache_size = 0' \
    "SELECT count(*) FROM mapped, $call WHERE size = 2000" \
    "SELECT count(*) FROM mapped, $call WHERE size = 20000")
  ratio "topic mapping: ${call%%(*}, 20k to 2k" "$large" "$small" 15
done
finish

-- What each stage does with one table.
\pset format unaligned
\pset null -
SELECT route_from_yaml($$
source:
  type: mysql
  tables: shop.\.*
  tables.exclude: shop.tmp_\d+
sink:
  type: kafka
  sink.tableId-to-topic.mapping: ods.orders:orders
transform:
  - source-table: shop.orders_\d+
    projection: \*, __table_name__ AS src
    filter: id > 1
  - source-table: shop.orders_1
    primary-keys: id, src
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
  - source-table: shop.orders_1
    sink-table: hot.orders
  - source-table: shop.log.*
    sink-table: ods.log
  - source-table: shop.broken
    sink-table: ods.$1
$$) AS rules \gset

-- Several rules of each kind. From 3.6, only the first transform counts.
SELECT * FROM route_trace('shop.orders_1', :'rules');
SELECT * FROM route_trace('shop.orders_1', :'rules', 'FIRST_MATCH') WHERE stage = 'route';
SELECT * FROM route_trace('shop.orders_1', route_from_yaml($$
transform: [{source-table: shop.orders_1, filter: id > 1}, {source-table: shop.\.*, primary-keys: id}]
$$), version => '3.4') WHERE stage = 'transform';

-- Why a table is not read, not routed, or fails.
SELECT id, t.* FROM unnest('{crm.lead,shop.tmp_1,mysql.user,a.b.c.d}'::text[]) AS id, route_trace(id, :'rules') AS t;
SELECT id, t.* FROM unnest('{shop.log_1,shop.broken,"shop.a b"}'::text[]) AS id, route_trace(id, :'rules') AS t
WHERE stage IN ('route', 'downstream');
SELECT * FROM route_trace('shop.log_1', :'rules', version => '3.5');
SELECT * FROM route_trace('shop.log_1', '{"source": {"type": "mysql", "tables": "shop\\.log_1"}}');

-- The id changes on its way.
SELECT stage, outcome, result, reason FROM unnest('{app.public.订单,other.public.t}'::text[]) AS id, route_trace(id, route_from_yaml($$
source: {type: postgres, tables: app.public.\.*}
sink: {type: doris}
route: [{source-table: public.\.*, sink-table: lake.ods.<>, replace-symbol: <>}]
$$));
SELECT * FROM route_trace(' ', '[]');

# flink-cdc: 3.6
source:
  type: postgres
  hostname: postgres.example.com
  username: cdc
  password: not-a-real-password
  slot.name: ods
  tables: shop.public.\.*

sink:
  type: doris
  fenodes: doris.example.com:8030
  username: cdc
  password: not-a-real-password

route:
  - source-table: public.orders_([1-9]|1[0-2])
    sink-table: ods.orders

source:
  type: mysql
  hostname: mysql.example.com
  username: cdc
  password: not-a-real-password
  tables: shop_\d+.\.*

sink:
  type: doris
  fenodes: doris.example.com:8030
  username: cdc
  password: not-a-real-password

route:
  - source-table: shop_\d+.orders_\d+
    sink-table: ods.orders
  - source-table: shop_\d+.customers
    sink-table: ods.customers

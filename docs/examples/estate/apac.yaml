source:
  type: mysql
  hostname: mysql.apac.example.com
  username: cdc
  password: not-a-real-password
  tables: order_db_1.orders_[1-8]

sink:
  type: doris

route:
  - source-table: order_db_1.orders_\d+
    sink-table: ods.orders

pipeline:
  name: APAC orders to Doris

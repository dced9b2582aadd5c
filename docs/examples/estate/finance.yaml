source:
  type: mysql
  hostname: mysql.example.com
  username: cdc
  password: not-a-real-password
  tables: ledger_db.entry_\d+,pay_db.payment_[12]

sink:
  type: doris

route:
  - source-table: ledger_db.entry_\d+
    sink-table: ods.ledger
  - source-table: pay_db.payment_\d+
    sink-table: ods.payment

pipeline:
  name: Ledger and payments to Doris

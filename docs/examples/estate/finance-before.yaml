source:
  type: mysql
  hostname: mysql.example.com
  username: cdc
  password: not-a-real-password
  tables: ledger_db.entry_\d+

sink:
  type: doris

route:
  - source-table: ledger_db.entry_\d+
    sink-table: ods.entries

pipeline:
  name: Ledger to Doris

# Three jobs that write one Doris warehouse. They ran on 3.5, then on 3.6, and run on 3.7 today.
version: "3.7"
existing: warehouse.txt
jobs:
  - name: shop
    pipeline: ../pipeline.yaml
    tables: ../tables.txt
    history:
      - {version: "3.5"}
      - {version: "3.6"}
  - name: finance
    pipeline: finance.yaml
    tables: ../tables.txt
    history:
      - {version: "3.5", pipeline: finance-before.yaml}
      - {version: "3.6"}
  - name: apac
    pipeline: apac.yaml
    tables: apac.txt
    history:
      - {version: "3.6"}

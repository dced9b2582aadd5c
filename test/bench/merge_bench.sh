#!/bin/bash
# What transforms and merges add to the command's audit: on a million mere names, and on 100,000
# tables in 100 shapes that all share one sink. TABLES makes it smaller.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh

tables=${TABLES:-100000}

cat >"$SCRATCH/plain.yaml" <<'YAML'
# flink-cdc: 3.7
route:
  - source-table: svc\d+.orders_\d+
    sink-table: ods.orders
YAML
cat - "$SCRATCH/plain.yaml" >"$SCRATCH/keyed.yaml" <<'YAML'
transform:
  - source-table: svc\d+.orders_\d+
    projection: \*, __schema_name__ AS db, __table_name__ AS tbl
    primary-keys: id, db, tbl
YAML

awk -v count=$((tables * 10)) 'BEGIN { for (i = 0; i < count; i++) print "svc" i % 100 ".orders_" i }' \
  >"$SCRATCH/names"
read -r plain_ms _ < <(measure route-audit "$SCRATCH/plain.yaml" "$SCRATCH/names")
read -r ms kb < <(measure route-audit "$SCRATCH/keyed.yaml" "$SCRATCH/names")
ratio "$((tables * 10)) names: a keying transform to none" "$ms" "$plain_ms" 4
at_most "$((tables * 10)) names with a transform" "$kb" 600

# Shape K has a column of its own, so nearly every table gets a finding.
definitions() {
  awk -v count="$1" 'BEGIN {
    for (i = 0; i < count; i++) {
      printf "CREATE TABLE svc%d.orders_%d (id bigint AUTO_INCREMENT PRIMARY KEY", i % 100, i / 100
      for (c = 2; c < 30; c++) printf ", column_%d int", c
      print ", own_" i % 100 " text);"
    }
  }' >"$SCRATCH/shards.sql"
}
definitions $((tables / 10))
read -r small_ms _ < <(measure route-audit "$SCRATCH/plain.yaml" "$SCRATCH/shards.sql")
definitions "$tables"
read -r ms kb < <(measure route-audit "$SCRATCH/plain.yaml" "$SCRATCH/shards.sql")
ratio "one sink, 100 shapes: $tables tables to $((tables / 10))" "$ms" "$small_ms" 13
at_most "one sink, 100 shapes: $tables tables" "$kb" 500
finish

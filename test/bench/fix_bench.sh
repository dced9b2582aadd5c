#!/bin/bash
# --diff on 500 and 5,000 rules, each with a fix, of which every other one is unsafe.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh

# Mending "\." moves no table, and mending ".*" routes one that was not.
for size in 500 5000; do
  awk -v size=$size -v tables="$SCRATCH/$size.txt" 'BEGIN {
    print "# flink-cdc: 3.7\nroute:"
    for (k = 0; k < size; k++) {
      print "  - source-table: svc" k (k % 2 ? ".orders.*" : "\\.orders_\\d+") "\n    sink-table: ods.t" k
      print "svc" k ".orders_1\nsvc" k ".orders_2" >tables
    }
  }' >"$SCRATCH/$size.yaml"
done
cd "$SCRATCH" || exit
expect_contains "half are unsafe" "250 fixes to make; 250 more" "$(route-audit 500.yaml 500.txt --diff 2>&1)"
read -r small large small_proof large_proof < <(best_shell_ms \
  'route-audit 500.yaml 500.txt --diff 2>&1' 'route-audit 5000.yaml 5000.txt --diff 2>&1' \
  'route-audit 500.yaml --diff 2>&1' 'route-audit 5000.yaml --diff 2>&1')
ratio "--diff on 3.7: 5,000 rules to 500" "$large" "$small" 13
ratio "without tables, where none is proved safe" "$large_proof" "$small_proof" 13
finish

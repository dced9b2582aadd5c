#!/bin/bash
# make demo, on the samples and on someone's own files.
# shellcheck source=test/lib.sh
source test/lib.sh

expect_status "the samples have findings, and that is no failure" 0 env TMPDIR="$SCRATCH" make --silent demo
expect_contains "the audit in SQL" "key_collision" "${OUTPUT%%route_key_collisions*}"
expect_contains "the rows lost" "ods.orders | collide |       800" "$OUTPUT"
expect_contains "the leak" "public.orders_12 | {ods.orders2} | {ods.orders} | {suffix_leak}" "$OUTPUT"
expect_contains "the guard's refusal" 'pipeline "ods" refuses this change' "$OUTPUT"
expect_contains "with its cure" 'REPLICA IDENTITY FULL;' "${OUTPUT#*refuses this change}"
expect_contains "the cure for the dump's key collision" "primary-keys: " "${OUTPUT#*'$ route-audit'}"
expect_eq "no server is left" "" "$(pgrep -af "$SCRATCH")"

pipeline="$SCRATCH/my pipeline.yaml" tables="$SCRATCH/it's.csv"
echo '- {source-table: "a.t_(1|10)", sink-table: o.t}' >"$pipeline"
printf 'schema,table\r\na,t_1\r\na,t_10\r\n' >"$tables"
expect_status "own files" 0 make --silent demo PIPELINE="$pipeline" TABLES="$tables"
expect_contains "own files: the migration" "1 of 2 tables moves" "$OUTPUT"
expect_status "a missing file" 2 make --silent demo PIPELINE=nowhere.yaml
expect_contains "a missing file is named" "nowhere.yaml: no such file" "$OUTPUT"
finish

#!/bin/bash
# make demo, on the sample estate and on someone's own files.
# shellcheck source=test/lib.sh
source test/lib.sh

expect_status "the sample has findings, and that is no failure" 0 make --silent demo
# shellcheck disable=SC2016 # Markdown's backticks.
expect_contains "where rule 1 sends its tables" '### To `ods.orders`: 368 tables' "$OUTPUT"
expect_contains "the migration" "377 of 2,000 tables move" "$OUTPUT"
expect_contains "the cure for the dump's key collision" "primary-keys: 'id, src_db, src_table'" "$OUTPUT"

pipeline="$SCRATCH/my pipeline.yaml" tables="$SCRATCH/it's.csv"
echo '- {source-table: "a.t_(1|10)", sink-table: o.t}' >"$pipeline"
printf 'schema,table\r\na,t_1\r\na,t_10\r\n' >"$tables"
expect_status "own files" 0 make --silent demo PIPELINE="$pipeline" TABLES="$tables"
expect_contains "own files: the migration" "1 of 2 tables moves" "$OUTPUT"
expect_status "a missing file" 2 make --silent demo PIPELINE=nowhere.yaml
expect_contains "a missing file is named" "nowhere.yaml: no such file" "$OUTPUT"
finish

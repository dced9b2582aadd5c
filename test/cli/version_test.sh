#!/bin/bash
# The version that a pipeline states, and what overrides it.
# shellcheck source=test/lib.sh
source test/lib.sh

cd "$SCRATCH" || exit
printf 'route:\n  - source-table: shop.t_([1-9]|1[0-6])\n    sink-table: ods.t\n' >unstated.yaml
for version in 3.5 3.6 3.7; do { echo "# flink-cdc: $version" && cat unstated.yaml; } >"$version.yaml"; done
printf 'shop.t_%s\n' 1 10 >tables.txt

# gives "OLD NEW MOVES UNSTATED" ARGUMENT...
gives() {
  expect_eq "${*:2}" "$1" "$(route-audit "${@:2}" --format json 2>/dev/null | jq -r '
    [.inputs | (.old_pipeline, .pipeline, (.jobs[]? | .old_pipeline, .pipeline)) | .version // empty]
    + [.counts.moves, any(.findings[]; .code == "version_unstated")] | join(" ")')"
}
gives "3.6 0 false" 3.6.yaml tables.txt
gives "3.5 0 false" 3.6.yaml tables.txt --version 3.5
gives "3.7 0 true" unstated.yaml tables.txt
gives "3.7 0 true" unstated.yaml
gives "3.7 0 false" unstated.yaml tables.txt --version 3.7
gives "3.6 3.7 1 false" unstated.yaml tables.txt --from 3.6
gives "3.5 3.6 1 false" 3.6.yaml tables.txt --from 3.5
gives "3.6 3.7 1 false" 3.6.yaml tables.txt --from 3.6 --version 3.7
gives "3.5 3.6 1 false" 3.6.yaml tables.txt --old 3.5.yaml
gives "3.5 3.6 1 false" 3.5.yaml tables.txt --old 3.5.yaml --version 3.6
gives "3.6 3.6 0 false" unstated.yaml tables.txt --old unstated.yaml --version 3.6
gives "3.7 3.7 0 true" unstated.yaml tables.txt --old unstated.yaml
gives "3.6 3.6 0 false" 3.6.yaml tables.txt --old 3.5.yaml --from 3.6

expect_status "--from the stated version is refused" 2 route-audit 3.6.yaml tables.txt --from 3.6.0
expect_contains "and asks for --version" "--version" "$OUTPUT"

echo 'jobs: [{name: a, pipeline: 3.6.yaml, tables: tables.txt}]' >estate.yaml
expect_status "--from estate takes a pipeline's own version" 1 \
  route-audit --estate estate.yaml --from estate --version 3.7 --format text
expect_contains "and plans from it" "Checked for Flink CDC 3.6 to 3.7." "$OUTPUT"
echo 'version: "3.5"' >>estate.yaml
expect_status "the estate file overrides the pipeline" 0 route-audit --estate estate.yaml --format text
expect_contains "and the verdict names its version" "Checked for Flink CDC 3.5." "$OUTPUT"

for format in markdown text github; do
  expect_contains "$format gives the verdict with the version" "Checked for Flink CDC 3.5." \
    "$(route-audit 3.5.yaml tables.txt --format "$format" | grep 'Partly checked')"
done
expect_eq "JSON gives the verdict" "partly checked" "$(route-audit 3.5.yaml tables.txt --format json | jq -r .verdict)"
expect_contains "a terminal gets text" "info[not_checked]" "$(NO_COLOR=1 script -qec 'route-audit 3.5.yaml' /dev/null)"
expect_contains "a pipe gets Markdown" "# Route audit" "$(route-audit 3.5.yaml)"

cp 3.6.yaml kept.yaml
check "--rewrite keep --fix" route-audit kept.yaml tables.txt --from 3.6 --version 3.7 --rewrite keep --fix
expect_eq "updates the line" "# flink-cdc: 3.7" "$(grep flink-cdc kept.yaml)"
gives "3.6 3.7 0 false" kept.yaml tables.txt --old 3.6.yaml
expect_eq "rewritten rules in SQL state the version that they are for" "3.7|{ods.t0}" "$(sql "
  SELECT rules ->> 'flink-cdc', route_resolve('shop.t_10', rules)
  FROM route_rewrite('{shop.t_10}', route_from_yaml(:'yaml'), '3.6') AS rules" -v yaml="$(<3.6.yaml)")"
finish

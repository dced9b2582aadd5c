#!/bin/bash
# A pull request in a local git repository, checked by the recipes of docs/schema-changes.md.
# shellcheck disable=SC2317 # The recipes are called through check.
# shellcheck source=test/lib.sh
source test/lib.sh

export GIT_CONFIG_GLOBAL=/dev/null PRE_COMMIT_HOME=$SCRATCH/pre-commit
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
git init -q -b main "$SCRATCH/repo" && cd "$SCRATCH/repo" || exit
git config user.name test && git config user.email test@example.com
commit() { git add -A && git commit -qm "$1"; }

# Each recipe's first line is a comment with the name of its file.
mkdir -p .github/workflows
awk '/^```yaml/ { getline; file = $2 } /^```$/ { file = "" } file { print >file }' "$ROOT/docs/schema-changes.md"
recipe() { bash -c "$(grep -o 'route-audit pipeline.yaml.*' "$1")"; }
github() { recipe .github/workflows/routes.yml; }
against_base() {
  mkdir -p base && git show main:pipeline.yaml >base/pipeline.yaml
  recipe .github/workflows/moves.yml
}
record() { route-audit pipeline.yaml tables.txt --write-baseline route-baseline.txt >/dev/null; }

printf '%s\n' base routes.json >.gitignore
cat >pipeline.yaml <<'YAML'
source:
  type: mysql
  tables: shop.\.*
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
  - source-table: shop.lead
    sink-table: ods.lead
YAML
printf 'shop.%s\n' orders_1 orders_2 orders_10 orders_11 audit_log zones >tables.txt
: >route-baseline.txt
expect_status "known warnings fail without a baseline" 1 github
check "the baseline is written" record
commit "Check the routes"
check "and then they pass" github

git switch -qc harmless
sed -i 's/^route:/# Who owns these rules?\nroute:\n  - source-table: shop.zones\n    sink-table: ods.zones/' pipeline.yaml
echo shop.orders_12 >>tables.txt
commit "Route the zones"
check "a harmless edit passes" github
expect_eq "with no annotation" "" "$(grep '^::' <<<"$OUTPUT")"
expect_contains "and names the entry that it mends" 'no longer occurs: warning unrouted table="shop.zones"' "$OUTPUT"
check "it passes on GitLab" recipe .gitlab-ci.yml
expect_eq "with an empty report" "[]" "$(jq -c . routes.json)"
record 2>/dev/null && commit "Shorten the baseline"

git switch -qc new-table main
echo shop.basket >>tables.txt
expect_status "a new table's finding is let through" 1 github
expect_eq "and only that" 1 "$(grep -c '^::warning.*shop.basket' <<<"$OUTPUT")"
git checkout -q tables.txt
sed -i '1i shop.aardvark' tables.txt && record 2>/dev/null && commit "Accept another table"
git switch -q main && git merge -q harmless
check "two changes to the baseline merge" git merge -q new-table -m "Merge"
merged=$(<route-baseline.txt)
record 2>/dev/null
expect_eq "into what would be written afresh" "$(<route-baseline.txt)" "$merged"

git switch -qc harmful
sed -i 's/orders_\\d+/orders_\\d/' pipeline.yaml
commit "Tidy a pattern"
line=$(grep -n orders_ pipeline.yaml | cut -d: -f1)
place="file=pipeline.yaml,line=$line,endLine=$line,col=19,endColumn=33"
annotations() { grep '^::[ew]' <<<"$OUTPUT" | cut -d: -f1-3; }
expect_status "a harmful edit fails" 1 github
expect_eq "on the line that it changed" "::warning $place,title=unrouted" "$(annotations)"
expect_status "it fails against its base too" 1 against_base
expect_eq "where the tables that move are on that line" \
  "::warning $place,title=unrouted"$'\n'"::warning $place,title=table_moves" "$(annotations)"
expect_status "it fails on GitLab" 1 recipe .gitlab-ci.yml
expect_eq "on that line, for each table" "[$line,$line,$line]" "$(jq -c 'map(.location.lines.begin)' routes.json)"
expect_status "it fails the hook" 1 recipe .pre-commit-config.yaml
expect_contains "which underlines the pattern" "  $line |   - source-table: shop.orders_\\d
    |                   ^^^^^^^^^^^^^^
    = And 2 more like it" "$OUTPUT"

if command -v pre-commit >/dev/null; then
  expect_status "pre-commit runs the hook" 1 pre-commit run --from-ref main --to-ref harmful
  expect_contains "and shows its finding" "pipeline.yaml:$line:19: warning[unrouted]" "$OUTPUT"
else
  not_run "the hook under pre-commit, which is not installed"
fi
if command -v actionlint >/dev/null; then
  check "the workflows pass actionlint" actionlint
else
  not_run "actionlint, which is not installed"
fi
finish

#!/bin/bash
# In the README and the manual, the examples print what they show, and the links lead somewhere.
# shellcheck source=test/docs/lib.sh
source test/docs/lib.sh

# Runs each sh block that starts with route-audit, in a repository that has the sample's files under
# the names that the manual uses. Findings are no failure.
run_command_blocks() {
  local n
  for n in "${!BODY[@]}"; do
    if [[ ${LANGUAGE[n]} != sh || ${BODY[n]} != route-audit* ]] || ${SKIPPED[n]}; then continue; fi
    # shellcheck disable=SC2016 # For the inner shell.
    check "${PLACE[n]} ends with status 0 or 1" env -C "$SCRATCH/files" bash -e -o pipefail -c \
      'route-audit() { command route-audit "$@" || (($? == 1)); }'$'\n'"${BODY[n]}"
    [[ ! -v SHOWN[n] ]] || check_block "$n" "$OUTPUT"
  done
}

prose() { awk '/^ *```/ { fenced = !fenced; next } !fenced' "$1"; }
anchors() { prose "$1" | sed -n 's/^#\+ //p' | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'; }

# Prints each link of a page that names no file, or no heading of it.
broken_links() {
  local target anchor file
  # shellcheck disable=SC2016 # The backticks are Markdown's.
  prose "$1" | sed 's/`[^`]*`//g' | grep -oP '\]\(\K(?!https?:)[^)]+' | sort -u |
    while IFS='#' read -r target anchor; do
      file=${target:+$(dirname "$1")/$target}
      if [[ ! -e ${file:=$1} ]] || { [[ -n $anchor ]] && ! grep -qxF -e "$anchor" <(anchors "$file"); }; then
        echo "$target#$anchor"
      fi
    done
}

printf '# A b, c\n[1](#a-b-c) [2](links.md) [3](#a) [4](gone.md)\n' >"$SCRATCH/links.md"
expect_eq "the checker finds a missing heading and a missing page" $'#a\ngone.md#' \
  "$(broken_links "$SCRATCH/links.md" | LC_ALL=C sort)"

mkdir "$SCRATCH/files"
cp -r docs docs/examples/{pipeline.yaml,tables.txt,estate} "$SCRATCH/files"
for name in old new; do cp docs/examples/pipeline.yaml "$SCRATCH/files/$name.yaml"; done
git() { GIT_CONFIG_GLOBAL=/dev/null command git -C "$SCRATCH/files" -c user.name=test -c user.email=test@example.com "$@"; }
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
git init --quiet --initial-branch=main && git add pipeline.yaml && git commit --quiet --message=Sample

# A server of its own, since examples may create roles and databases.
server_start "$STAGE_BINDIR" || exit
export PGDATABASE=shop

cat >"$SCRATCH/page.md" <<'PAGE'
```sql
SELECT 1 AS right;
```

```text
 right
-------
     1
(1 row)
```
<!-- not run: it is not SQL -->
```sql
nonsense
```
```sql
SELECT 1 AS wrong;
```
```text
2
```
```sql
SELECT 1 / 0;
```
PAGE
expect_eq "the checker passes a right example, and fails a wrong output and an error" \
  $'ok: page.md:1\nFAILED: page.md:15\nFAILED: page.md:21' \
  "$(cd "$SCRATCH" && read_page page.md && PGDATABASE=postgres run_sql_blocks |
    grep -oE '^\w+: page.md:[0-9]+')"

for page in README.md docs/*.md docs/findings/*.md; do
  expect_eq "the links of $page lead somewhere" "" "$(broken_links "$page")"
  # The fleet suite runs that page, on several servers, and the findings suite these.
  [[ $page != docs/fleet.md && $page != docs/findings/* ]] || continue
  read_page "$page"
  createdb shop
  grep -q '^ *CREATE EXTENSION route_router' "$page" || sql 'CREATE EXTENSION route_router'
  run_sql_blocks
  run_command_blocks
  dropdb shop
done
finish

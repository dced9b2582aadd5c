#!/bin/bash
# route-audit as people call it, on files.
# shellcheck source=test/lib.sh
source test/lib.sh

pipeline=$ROOT/docs/examples/pipeline.yaml
tables=$ROOT/docs/examples/tables.txt
cd "$SCRATCH" || exit
json() { route-audit --format json "${@:2}" | jq -c "$1"; }

# refuses NAME PART ARGUMENT...
refuses() {
  expect_status "$1: exits 2" 2 route-audit "${@:3}"
  expect_contains "$1: says why" "$2" "$OUTPUT"
}

# keeps_secret NAME PART ARGUMENT...: an argument or a file has the password, and the output has not.
keeps_secret() {
  refuses "$@"
  expect_contains "$1: the input has a password" hunter2 "${*:3} $(cat -- "${@:3}" 2>/dev/null </dev/null | tr -d '\0')"
  expect_eq "$1: the output has none" "" "$(grep -i hunter <<<"$OUTPUT")"
}

cat >clean.yaml <<'YAML'
source: {type: mysql, password: hunter2, tables: 'shop.\.*'}
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
YAML
printf 'shop.orders_%s\n' 1 2 10 >clean.txt
printf 'shop.%s\n' orders_1 other >unrouted.txt
sed 's/\\d+/\\d{1,2}/' clean.yaml >bad.yaml
sed 's/ods.orders/ods.all/' clean.yaml >renamed.yaml

# The sample estate
expect_status "a migration needs no server and no temporary folder" 1 \
  env PGHOST="$SCRATCH/nowhere" TMPDIR="$SCRATCH/nowhere" route-audit "$pipeline" "$tables" --from 3.6 --fail-on warning
expect_contains "the verdict is first" $'3.6 to 3.7\n\n**Needs migration: 377 of 2,000 tables move.**' \
  "$(head -n 3 <<<"$OUTPUT")"
expect_eq "-d beside a list gives the same bytes" "$OUTPUT" \
  "$(route-audit -d "$PGDATABASE" "$pipeline" "$tables" --from=3.6)"
expect_eq "so does the SQL function" "$OUTPUT" "$(sql "
  SELECT route_migration_report(route_inventory(:'tables'), rules, rules, '3.6')
  FROM route_from_yaml(:'yaml') rules" -v yaml="$(<"$pipeline")" -v tables="$(<"$tables")")"
for change in 3.6:3.7:377 3.5:3.6:398 3.5:3.7:28; do
  IFS=: read -r from to moves <<<"$change"
  expect_eq "$from to $to" "[\"migration\",$moves,$moves]" \
    "$(json '[.kind, .counts.moves, (.moves | length)]' "$pipeline" "$tables" --from "$from" --version "$to")"
done
expect_eq "the steps" '{"rename":7,"reload":1}' "$(json '.steps | map(.action)
  | {rename: map(select(. == "rename")) | length, reload: map(select(. == "reload")) | length}' \
  "$pipeline" "$tables" --from 3.6)"
expect_eq "the tables' hash is that of the sorted list" "\"$(LC_ALL=C sort -u "$tables" | sha256sum | cut -c-64)\"" \
  "$(json .inputs.tables.sha256 "$pipeline" "$tables")"

# rewritten HOW: the sample pipeline with the rules that the command prints.
rewritten() { sed '/^route:/,$d' "$pipeline" && route-audit "$pipeline" "$tables" --from 3.6 --rewrite "$1"; }
expect_eq "--rewrite keep: the upgrade moves nothing" 0 \
  "$(json .counts.moves <(rewritten keep) "$tables" --old "$pipeline" --from 3.6)"
expect_eq "--rewrite adopt: nor does a later upgrade" 0 \
  "$(json .counts.moves "$pipeline" "$tables" --old <(rewritten adopt) --from 3.6)"

# The exit status is the same in every format
for format in markdown json csv; do
  while read -r status arguments; do
    # shellcheck disable=SC2086 # The arguments are words.
    expect_status "$format: $arguments" "$status" route-audit --format "$format" $arguments
  done <<'CASES'
0 clean.yaml clean.txt --fail-on warning
1 clean.yaml unrouted.txt
0 clean.yaml unrouted.txt --fail-on error
1 clean.yaml unrouted.txt --fail-on=warning
0 clean.yaml unrouted.txt --fail-on warning --ignore unrouted --ignore fan_out
1 bad.yaml clean.txt --ignore comma_in_pattern
1 bad.yaml clean.txt --old clean.yaml
0 clean.yaml clean.txt --from 3.5 --fail-on warning
1 renamed.yaml clean.txt --old clean.yaml
0 renamed.yaml clean.txt --old clean.yaml --fail-on error
1 renamed.yaml clean.txt --old clean.yaml --fail-on warning
0 renamed.yaml clean.txt --old clean.yaml --fail-on warning --ignore overlap,table_moves
CASES
done
OUTPUT=$(route-audit clean.yaml unrouted.txt --ignore unrouted)
expect_contains "--ignore changes the verdict" '**Partly checked: no errors and no warnings.**' "$OUTPUT"
expect_contains "and is on record" $'A rule routes 1 of 2 tables.\n\n- **Ignored on request:** 1 `unrouted`.' "$OUTPUT"
codes=$(sql 'SELECT code FROM route_finding_codes')
expect_contains "the view has the codes" $'\nunrouted\n' "$codes"
expect_status "--ignore takes every one" 0 route-audit clean.yaml unrouted.txt --fail-on warning --ignore "${codes//$'\n'/,}"
expect_eq "each is documented, and no other" "$(sort <<<"$codes")" \
  "$(basename -s .md "$ROOT"/docs/findings/*.md | sort)"
expect_eq "a mistyped code in SQL is a warning" 'WARNING:  unknown code "unruoted" in ignored_codes' \
  "$(sql "SELECT FROM route_report('{a.b}', '[]', ignored_codes => '{unrouted,unruoted,NULL}')" 2>&1 | grep ^WARNING)"
expect_status "without tables, only the rules" 1 route-audit bad.yaml --from 3.6
expect_contains "the report says so" "only the pipeline itself was checked" "$OUTPUT"
expect_eq "and has no table of counts" "" "$(grep Total <<<"$OUTPUT")"
expect_contains "and that nothing was planned" "route-audit: no migration is planned" "$OUTPUT"

# Shapes
expect_eq "JSON has its released members" '[[],[],{"errors":0,"warnings":1,"ignored":0,"moves":0},["routed","unrouted"]]' \
  "$(json '[["kind", "exit_status", "inputs", "counts", "findings", "moves", "steps", "tables"] - keys,
            ["severity", "code", "rule_no", "line", "table_id", "sink_table", "message", "hint", "details"]
              - (.findings[0] | keys),
            (.counts | {errors, warnings, ignored, moves}), [.tables[].status]]' clean.yaml unrouted.txt)"
while read -r member call; do
  expect_eq "JSON's $member are the rows of ${call%%(*}" \
    "$(sql "SELECT to_json(r) FROM route_from_yaml(:'yaml') rules, route_inventory(:'tables') tables, $call r" \
      -v yaml="$(<"$pipeline")" -v tables="$(<"$tables")" | jq -cS .)" \
    "$(json ".${member}[] | del(.job, .file, .span, .fingerprint)" "$pipeline" "$tables" --from 3.6 | jq -cS .)"
done <<'CALLS'
findings route_audit(tables, route_on(rules, '3.7'))
moves route_diff(tables, rules, rules, '3.6')
steps route_migration_plan(tables, rules, rules, '3.6')
tables route_plan(tables, rules)
CALLS
expect_eq "--existing warns of stale rows" '[["reload",true]]' \
  "$(json '[.steps[] | [.action, .stale_data]]' renamed.yaml clean.txt --old clean.yaml --existing <(printf '%s\n' ods.orders ods.all))"
printf '%s\n' table_id '=1+1.t' +a.t -a.t @a.t 1.10 "'a.t" '"a""b,c.t"' 库.表 >cells.txt
route-audit <(echo '- {source-table: x.y, sink-table: x.z}') cells.txt --format csv >cells.csv
expect_eq "CSV cells stay text" "''a.t|'+a.t|'-a.t|'1.10|'=1+1.t|'@a.t|a\"b,c.t|库.表" "$(sql "
  CREATE TEMP TABLE csv (severity text, code text, rule_no int, line int, table_id text, sink_table text,
                         message text, hint text, old_sinks text, new_sinks text, causes text);
  \\copy csv FROM cells.csv CSV HEADER
  SELECT string_agg(table_id, '|' ORDER BY table_id COLLATE \"C\") FROM csv WHERE code = 'unrouted'")"
expect_eq "CSV has a row for each move" \
  'warning,table_moves,,,"shop.orders_2",,"the table changes its sinks",,"ods.orders","ods.all","rule_change"' \
  "$(route-audit renamed.yaml clean.txt --old clean.yaml --format csv | tail -n 1)"

# Files
report=$(route-audit clean.yaml clean.txt)
# shellcheck disable=SC2016 # The name is to stay as it is.
odd='-a "b" '\''c'\'' $(touch ran) `touch ran` :d\.yaml'
cp -- clean.yaml "$odd"
expect_eq "an odd file name" "$report" "$(route-audit -- "$odd" clean.txt)"
check "is not run" test ! -e ran
expect_eq "standard input and a pipe" "$report" "$(route-audit - <(tac clean.txt clean.txt) <clean.yaml)"
expect_eq "files from Windows" "$report" "$(route-audit <(printf '\357\273\277' && sed 's/$/\r/' clean.yaml) \
  <(printf '\357\273\277Tables\r\n\r\nTABLE_SCHEMA;TABLE_NAME\r\n' && sed 's/\./;/; s/$/\r/' clean.txt))"
expect_eq "files of several MB" "$report" "$(route-audit <(cat clean.yaml && yes "# $odd" | head -n 60000) \
  <(yes "$(<clean.txt)" | head -n 200000))"
# shellcheck disable=SC2016 # These are the pipeline's variables.
sed 's/shop.orders/${DB}.orders/; s/ods.orders/${SINK}/' clean.yaml >variables.yaml
expect_eq "--var, the last of a name" "$report" \
  "$(route-audit variables.yaml clean.txt --var DB=x --var=DB=shop --var SINK=ods.orders --var "X=a=b,'\\")"
expect_status "a forgotten --var fails the audit" 1 route-audit variables.yaml clean.txt

# Refusals
printf 'source:\n  password: "hunter2\n' >broken.yaml
printf 'source:\n  password: hunter2\351\n' >latin1.yaml
url=postgresql://u:hunter2@/db
refuses "no arguments" "no pipeline file"
refuses "a missing value" "--from needs a value" clean.yaml --from --format csv
refuses "a missing last value" "--old needs a value" clean.yaml --old
refuses "a bad format" "--format takes markdown, " clean.yaml --format xml
refuses "a bad level" "error or warning" clean.yaml --fail-on info
refuses "--rewrite alone" "needs --from" clean.yaml clean.txt --rewrite keep
refuses "three files" "too many files" clean.yaml clean.txt clean.txt
refuses "an empty file name" "is empty" clean.yaml ""
refuses "standard input twice" "only one file" - - <clean.yaml
refuses "a missing file" "nowhere.txt: no such file" clean.yaml nowhere.txt
refuses "a directory" ".: is a directory" .
refuses "an unknown code" 'unknown code "unruoted"' clean.yaml clean.txt --ignore unruoted
refuses "an unknown version" '"4.0"' clean.yaml clean.txt --from 4.0
refuses "UTF-16" "standard input: line 1 is not UTF-8" clean.yaml - < <(iconv -t UTF-16 clean.txt)
refuses "an empty list" "/dev/null: lists no tables" clean.yaml /dev/null
refuses "a pipeline without end" "larger than 16 MB" <(yes '# a comment')
refuses "old rules that cannot run" "no routing on 3.7 to migrate from" clean.yaml clean.txt --old bad.yaml
echo '[]' >plain.yaml
keeps_secret "an unknown option" "unknown option --password" plain.yaml --password=hunter2
keeps_secret "an unknown short option" "unknown option -p" plain.yaml -phunter2
keeps_secret "a bad --var" "NAME=VALUE" plain.yaml --var hunter2
keeps_secret "a --var in Latin-1" "a --var is not UTF-8" plain.yaml --var $'A=hunter2\351'
keeps_secret "a --var with a space" "no such file" plain.yaml --var A= hunter2
keeps_secret "a URL without -d" "no such file" plain.yaml "$url"
keeps_secret "a connection string without quotes" "no such file" plain.yaml password=hunter2
keeps_secret "a URL as the version" "is a number" plain.yaml --version "$url"
keeps_secret "a URL as a code" "unknown code" plain.yaml --ignore "$url"
keeps_secret "bad YAML" "broken.yaml: " plain.yaml clean.txt --old broken.yaml
keeps_secret "Latin-1" "latin1.yaml: line 2 is not UTF-8" latin1.yaml clean.txt
keeps_secret "a pipeline as the list" "line 1 of the table list opens a pipeline's" plain.yaml broken.yaml
keeps_secret "one in flow style" "opens a pipeline's" plain.yaml renamed.yaml
expect_status "--help" 0 route-audit --help
named=$(grep -oE -- '--[a-z-]+' <<<"$OUTPUT" | sort -u)
expect_contains "--help has the options" --fail-on "$named"
while read -r option; do
  check "the manual has $option" grep -qF -e "\`$option" -e ", $option" "$ROOT/docs/route-audit.md"
done <<<"$named"

# Output that cannot be written, and ending early
seq 20000 | sed 's/^/shop.other_/' >many.txt
for arguments in "" "--format json" "--format csv" "--from 3.6 --rewrite keep" --help; do
  # shellcheck disable=SC2086 # The arguments are words.
  expect_eq "a full disk is status 2: $arguments" $'route-audit: could not write the output: No space left on device\n2' \
    "$(route-audit clean.yaml clean.txt $arguments 2>&1 >/dev/full; echo $?)"
done
expect_status "so is a limit on the file's size" 2 bash -c 'ulimit -f 8; route-audit clean.yaml many.txt --format csv >cut.csv'
expect_status "and a closed output" 2 bash -c 'route-audit clean.yaml clean.txt >&-'
for level in error:0 warning:1; do
  route-audit clean.yaml many.txt --format csv --fail-on "${level%:*}" --ignore nothing_routed 2>errors | head -n 1 >/dev/null
  status=${PIPESTATUS[0]}
  expect_eq "a reader that leaves changes no status: ${level%:*}" "${level#*:} " "$status $(<errors)"
done
mkfifo silent
route-audit clean.yaml silent >out 2>&1 &
exec 3>silent
kill -TERM $!
wait $!
expect_eq "a signal ends the command quietly" "143 " "$? $(<out)"
exec 3>&-
slowly="(sleep 1.5; cat clean.txt) | route-audit clean.yaml - >/dev/null"
expect_contains "a terminal shows progress" " s)" "$(TERM=xterm script -qec "$slowly" /dev/null </dev/null)"
expect_eq "a file does not" "" "$(TERM=xterm bash -c "$slowly" 2>&1)"
finish

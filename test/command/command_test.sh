#!/bin/bash
# route-audit as people call it. Most checks use -d, which saves starting a server for each.
# shellcheck disable=SC2317 # check calls the functions that it is given.
# shellcheck source=test/lib.sh
source test/lib.sh

pipeline=$ROOT/docs/examples/pipeline.yaml
tables=$ROOT/docs/examples/tables.txt
cd "$SCRATCH" || exit
audit() { route-audit -d "$PGDATABASE" "$@"; }
json() { audit --format json "${@:2}" | jq -c "$1"; }

# refuses NAME PART ARGUMENT...
refuses() {
  expect_status "$1: exits 2" 2 route-audit "${@:3}"
  expect_contains "$1: says why" "$2" "$OUTPUT"
  check "$1: shows no password" test "${OUTPUT/hunter2/}" == "$OUTPUT"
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
expect_status "a migration on a temporary server" 1 route-audit "$pipeline" "$tables" --from 3.6
expect_contains "the verdict is first" $'3.6 to 3.7\n\n**Not ready: 16 errors and 22 warnings.** 377 of 2,000 tables move.' \
  "$(head -n 3 <<<"$OUTPUT")"
expect_eq "-d gives the same bytes" "$OUTPUT" "$(audit "$pipeline" "$tables" --from=3.6)"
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
rewritten() { sed '/^route:/,$d' "$pipeline" && audit "$pipeline" "$tables" --from 3.6 --rewrite "$1"; }
expect_eq "--rewrite keep: the upgrade moves nothing" 0 \
  "$(json .counts.moves <(rewritten keep) "$tables" --old "$pipeline" --from 3.6)"
expect_eq "--rewrite adopt: nor does a later upgrade" 0 \
  "$(json .counts.moves "$pipeline" "$tables" --old <(rewritten adopt) --from 3.6)"

# The exit status is the same in every format
for format in markdown json csv; do
  while read -r status arguments; do
    # shellcheck disable=SC2086 # The arguments are words.
    expect_status "$format: $arguments" "$status" audit --format "$format" $arguments
  done <<'CASES'
0 clean.yaml clean.txt --fail-on warning
0 clean.yaml unrouted.txt
1 clean.yaml unrouted.txt --fail-on=warning
0 clean.yaml unrouted.txt --fail-on warning --ignore unrouted --ignore fan_out
1 bad.yaml clean.txt --ignore comma_in_pattern
1 bad.yaml clean.txt --old clean.yaml
0 clean.yaml clean.txt --from 3.5 --fail-on warning
0 renamed.yaml clean.txt --old clean.yaml
1 renamed.yaml clean.txt --old clean.yaml --fail-on warning
0 renamed.yaml clean.txt --old clean.yaml --fail-on warning --ignore overlap,table_moves
CASES
done
expect_contains "--ignore changes the verdict, and is on record" \
  $'**Clean: no errors and no warnings.** Flink CDC 3.7 routes 1 of 2 tables by a rule.\n\n- **Ignored on request:** 1 `unrouted`.' \
  "$(audit clean.yaml unrouted.txt --ignore unrouted)"
expect_eq "--ignore takes every documented code" "" "$(comm -3 \
  <({ sed -n 's/^### //p' "$ROOT/docs/findings.md" && echo table_moves; } | sort -u) \
  <(sql 'SELECT unnest(_route_command_codes())' | sort))"
expect_status "without tables, only the rules" 1 route-audit bad.yaml --from 3.6
expect_contains "the report says so" "Only the rules were checked." "$OUTPUT"
expect_eq "and has no table of counts" "" "$(grep Total <<<"$OUTPUT")"
expect_contains "and that nothing was planned" "route-audit: no migration is planned" "$OUTPUT"

# Shapes
expect_eq "JSON" '[["kind","exit_status","inputs","counts","findings","moves","steps","tables"],'\
'["severity","code","rule_no","line","table_id","sink_table","message","hint","details"],'\
'{"errors":0,"warnings":1,"infos":0,"ignored":0,"moves":0},["routed","unrouted"]]' \
  "$(json '[keys_unsorted, (.findings[0] | keys_unsorted), .counts, [.tables[].status]]' clean.yaml unrouted.txt)"
expect_eq "--existing warns of stale rows" '[["reload",true]]' \
  "$(json '[.steps[] | [.action, .stale_data]]' renamed.yaml clean.txt --old clean.yaml --existing <(echo ods.all))"
printf '%s\n' table_id '=1+1.t' +a.t -a.t @a.t 1.10 "'a.t" '"a""b,c.t"' 库.表 >cells.txt
audit <(echo '- {source-table: x.y, sink-table: x.z}') cells.txt --format csv >cells.csv
expect_eq "CSV cells stay text" "''a.t|'+a.t|'-a.t|'1.10|'=1+1.t|'@a.t|a\"b,c.t|库.表" "$(sql "
  CREATE TEMP TABLE csv (severity text, code text, rule_no int, line int, table_id text, sink_table text,
                         message text, hint text, old_sinks text, new_sinks text, causes text);
  \\copy csv FROM cells.csv CSV HEADER
  SELECT string_agg(table_id, '|' ORDER BY table_id COLLATE \"C\") FROM csv WHERE code = 'unrouted'")"
expect_eq "CSV has a row for each move" \
  'warning,table_moves,,,"shop.orders_2",,"the table changes its sinks",,"ods.orders","ods.all","rule_change"' \
  "$(audit renamed.yaml clean.txt --old clean.yaml --format csv | tail -n 1)"

# Files
report=$(audit clean.yaml clean.txt)
# shellcheck disable=SC2016 # The name is to stay as it is.
odd='-a "b" '\''c'\'' $(touch ran) `touch ran` :d\.yaml'
cp -- clean.yaml "$odd"
expect_eq "an odd file name" "$report" "$(audit -- "$odd" clean.txt)"
check "is not run" test ! -e ran
expect_eq "standard input and a pipe" "$report" "$(audit - <(tac clean.txt clean.txt) <clean.yaml)"
expect_eq "files from Windows" "$report" "$(audit <(printf '\357\273\277' && sed 's/$/\r/' clean.yaml) \
  <(printf '\357\273\277Tables\r\n\r\nTABLE_SCHEMA;TABLE_NAME\r\n' && sed 's/\./;/; s/$/\r/' clean.txt))"
expect_eq "files of several MB" "$report" "$(audit <(cat clean.yaml && yes "# $odd" | head -n 60000) \
  <(yes "$(<clean.txt)" | head -n 200000))"
# shellcheck disable=SC2016 # These are the pipeline's variables.
sed 's/shop.orders/${DB}.orders/; s/ods.orders/${SINK}/' clean.yaml >variables.yaml
expect_eq "--var, the last of a name" "$report" \
  "$(audit variables.yaml clean.txt --var DB=x --var=DB=shop --var SINK=ods.orders --var "X=a=b,'\\")"
expect_status "a forgotten --var fails the audit" 1 route-audit variables.yaml clean.txt

# Refusals
printf 'source:\n  password: "hunter2\n' >broken.yaml
printf 'source:\n  password: hunter2\351\n' >latin1.yaml
refuses "no arguments" "no pipeline file"
refuses "an unknown option" "unknown option --password" clean.yaml --password=hunter2
refuses "a missing value" "--from needs a value" clean.yaml --from --format csv
refuses "a bad --var" "NAME=VALUE" clean.yaml --var hunter2
refuses "a bad format" "markdown, json or csv" clean.yaml --format xml
refuses "a bad level" "error or warning" clean.yaml --fail-on info
refuses "--rewrite alone" "needs --from" clean.yaml clean.txt --rewrite keep
refuses "three files" "too many files" clean.yaml clean.txt clean.txt
refuses "standard input twice" "only one file" - - <clean.yaml
refuses "a missing file" "nowhere.txt: no such file" clean.yaml nowhere.txt
refuses "a directory" ".: is a directory" .
refuses "a bad connection string" "holds a password" clean.yaml -d 'postgresql://u:hunter2%zz@/db'
refuses "a missing database" '"nowhere" does not exist' clean.yaml -d 'dbname=nowhere password=hunter2'
here=(-d "$PGDATABASE")
refuses "an unknown code" 'unknown code "unruoted"' "${here[@]}" clean.yaml clean.txt --ignore unruoted
refuses "an unknown version" '"4.0"' "${here[@]}" clean.yaml clean.txt --from 4.0
refuses "bad YAML" "broken.yaml: " "${here[@]}" clean.yaml clean.txt --old broken.yaml
refuses "Latin-1" "latin1.yaml: line 2 is not UTF-8" "${here[@]}" latin1.yaml clean.txt
refuses "UTF-16" "standard input: line 1 is not UTF-8" "${here[@]}" clean.yaml - < <(iconv -t UTF-16 clean.txt)
refuses "an empty list" "/dev/null: lists no tables" "${here[@]}" clean.yaml /dev/null
refuses "a pipeline as the list" "line 1 of the table list opens a pipeline's" "${here[@]}" clean.yaml broken.yaml
refuses "one in flow style" "opens a pipeline's" "${here[@]}" clean.yaml renamed.yaml
refuses "a --var in Latin-1" "a --var is not UTF-8" "${here[@]}" clean.yaml clean.txt --var $'A=hunter2\351'
refuses "old rules that cannot run" "no routing on 3.7 to migrate from" "${here[@]}" clean.yaml clean.txt --old bad.yaml
refuses "an empty catalog" "has no tables" "${here[@]}" clean.yaml
expect_eq "the server's log has no pipeline" 0 "$(grep -acF -e hunter2 -e "$(base64 -w0 broken.yaml)" "$SERVER/log")"
expect_status "--help" 0 route-audit --help
while read -r option; do
  check "the manual has $option" grep -qF -e "\`$option" -e ", $option" "$ROOT/docs/route-audit.md"
done < <(grep -oE -- '--[a-z-]+' <<<"$OUTPUT" | sort -u)

# Someone's own server: another encoding, another schema, an ordinary role
sql "DROP DATABASE IF EXISTS command_latin1; DROP ROLE IF EXISTS command_reader; CREATE ROLE command_reader LOGIN;
     CREATE DATABASE command_latin1 ENCODING 'LATIN1' TEMPLATE template0" 2>/dev/null
refuses "no extension" 'not in database "command_latin1"' -d command_latin1 clean.yaml
sql "CREATE SCHEMA \"Odd' one\"; CREATE EXTENSION route_router SCHEMA \"Odd' one\";
     GRANT USAGE ON SCHEMA \"Odd' one\" TO PUBLIC; CREATE SCHEMA shop;
     CREATE TABLE shop.orders_1 (id int PRIMARY KEY); CREATE TABLE shop.orders_2 (id text PRIMARY KEY)" -d command_latin1
next_xid() { sql 'SELECT pg_snapshot_xmax(pg_current_snapshot())' -d command_latin1; }
before=$(next_xid)
expect_eq "the catalog is audited, with its columns" '[2,["merge_columns"]]' \
  "$(PGUSER=command_reader PGOPTIONS='-c search_path=' route-audit -d command_latin1 --format json \
    <(echo '# 注释' && cat clean.yaml) | jq -c '[.inputs.tables.count, [.findings[].code]]')"
expect_eq "nothing was written" "$before" "$(next_xid)"
sql "DROP DATABASE command_latin1; DROP ROLE command_reader"

# Progress, and ending early
seq 300000 | sed 's/^/shop.other_/' >many.txt
busy() {
  [[ $(sql "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'route-audit'
            AND state = 'active' AND query ~ '^FETCH|_route_command[(]'" "$@" 2>&1) == 1 ]]
}
own_busy() { busy -h "$(echo "$TMPDIR"/route_router.*/server.*)" -d postgres; }
await() {
  for _ in {1..600}; do
    if "$@"; then return; fi
    sleep 0.05
  done
  return 1
}
idle() { ! busy; }
export TMPDIR=$SCRATCH/tmp
mkdir -m 755 "$TMPDIR"
set -m
route-audit clean.yaml many.txt >out 2>&1 &
check "a temporary server gets to work" await own_busy
server_pid=$(cat "$TMPDIR"/route_router.*/server.*/pid)
kill -INT -- -$!
wait $!
expect_eq "Ctrl-C ends the command quietly" "130 " "$? $(<out)"
expect_status "and its server" 1 kill -0 "$server_pid"
route-audit "${here[@]}" clean.yaml many.txt >out 2>&1 &
check "the user's server gets to work" await busy
kill -TERM $!
wait $!
expect_eq "SIGTERM ends the command" "143 " "$? $(<out)"
check "and its query" await idle
expect_eq "no directory is left" "" "$(ls -A "$TMPDIR")"
set +m
slowly="(sleep 2; cat clean.txt) | route-audit -d $PGDATABASE clean.yaml - >/dev/null"
expect_contains "a terminal shows progress" " s)" "$(TERM=xterm script -qec "$slowly" /dev/null </dev/null)"
expect_eq "a file does not" "" "$(TERM=xterm bash -c "$slowly" 2>&1)"
finish

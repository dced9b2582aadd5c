#!/bin/bash
# --fix, --diff and --rewrite on files, and the short answers of --explain and --who-writes.
# shellcheck source=test/lib.sh
source test/lib.sh

tables=$ROOT/docs/examples/tables.txt
cd "$SCRATCH" || exit
mkdir jobs
sed 's/$/\r/' "$ROOT/docs/examples/pipeline.yaml" >original.yaml
fresh() { install -m 640 original.yaml jobs/p.yaml; }
count() { route-audit "${@:2}" --format json | jq "$1"; }
moves() { count .counts.moves jobs/p.yaml "$tables" --old original.yaml "$@"; }

fresh
ln -s jobs/p.yaml link.yaml
expect_status "--fix audits the result" 1 route-audit link.yaml "$tables" --fix
expect_contains "and says what it did" "link.yaml: 4 fixes made" "$OUTPUT"
expect_eq "the leaks are gone, and no table moves" "0 0" \
  "$(count '[.findings[] | select(.code == "suffix_leak")] | length' jobs/p.yaml) $(moves)"
expect_eq "the link, the mode and CRLF stay, and no file is left over" "jobs/p.yaml 640 0 p.yaml" \
  "$(readlink link.yaml) $(stat -c %a jobs/p.yaml) $(grep -vc $'\r$' jobs/p.yaml) $(ls -A jobs)"
before=$(stat -c %i.%y jobs/p.yaml)
expect_contains "a second run has nothing to do" "no fixes made" "$(route-audit jobs/p.yaml "$tables" --fix 2>&1)"
check "its warnings pass with --fail-on error" route-audit jobs/p.yaml "$tables" --fix --fail-on error
expect_eq "and neither writes" "$before" "$(stat -c %i.%y jobs/p.yaml)"
cp jobs/p.yaml fixed.yaml

for apply in "git apply --whitespace=nowarn" "patch -p1 --binary --no-backup-if-mismatch"; do
  fresh
  route-audit jobs/p.yaml "$tables" --diff >fix.diff 2>/dev/null
  check "--diff writes nothing" cmp original.yaml jobs/p.yaml
  expect_eq "its context has no password" "" "$(grep not-a-real fix.diff)"
  # shellcheck disable=SC2086 # A command and its arguments.
  check "$apply takes it" $apply <fix.diff
  check "and gives what --fix does" cmp fixed.yaml jobs/p.yaml
done

printf 'route:\n- sink-table: o.t\n  source-table: d.t_(1|10)\n# next\n' >jobs/p.yaml
expect_contains "a diff without context says what git needs" "--unidiff-zero" \
  "$(route-audit jobs/p.yaml --diff 2>&1 >fix.diff)"
check "and git then takes it" git apply --unidiff-zero fix.diff
fresh
expect_status "an estate in a pipe is refused" 2 route-audit --estate - --fix <<<'jobs: [{name: a, pipeline: jobs/p.yaml}]'
check "before anything is written" cmp original.yaml jobs/p.yaml
if ((EUID == 0)); then
  chown 12345:12346 jobs/p.yaml
  expect_contains "root mends another's file" "fixes made" "$(route-audit jobs/p.yaml "$tables" --fix 2>&1)"
  expect_eq "and its owner stays" 12345:12346 "$(stat -c %u:%g jobs/p.yaml)"
fi

fresh
mkfifo slow
# The tables are opened after the pipeline has been read.
{ echo '# an edit' >>jobs/p.yaml && cat "$tables"; } >slow &
expect_status "a file that changed meanwhile is refused" 2 route-audit jobs/p.yaml slow --fix
expect_contains "with the cause" "has changed since it was read" "$OUTPUT"
expect_eq "and keeps the edit" "# an edit p.yaml" "$(tail -1 jobs/p.yaml) $(ls -A jobs)"

fresh
attributes() { python3 -c 'import os; print([(n, os.getxattr("jobs/p.yaml", n)) for n in sorted(os.listxattr("jobs/p.yaml"))])'; }
# The owner may write, one other user may read, and the group nothing.
if python3 -c 'import os, struct
entries = [(1, 6, -1), (2, 4, 54321), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
os.setxattr("jobs/p.yaml", "system.posix_acl_access", struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *e) for e in entries))
os.setxattr("jobs/p.yaml", "user.team", b"data")' 2>/dev/null; then
  before=$(attributes)
  expect_contains "a file with an ACL is mended" "4 fixes made" "$(route-audit jobs/p.yaml "$tables" --fix 2>&1)"
  expect_eq "and keeps its attributes" "$before" "$(attributes)"
fi

cp "$ROOT/docs/examples/shards.yaml" shards.yaml
collisions() { count '[.findings[] | select(.code == "key_collision")] | length' shards.yaml "$ROOT/docs/examples/shards.sql" "$@" 2>/dev/null; }
expect_eq "a new key is no safe fix" 1 "$(collisions --fix)"
expect_eq "--unsafe-fixes cures colliding keys" 0 "$(collisions --fix --unsafe-fixes)"

for running in "--version 3.6" "--from 3.6"; do
  fresh
  # shellcheck disable=SC2086 # An option and its value.
  expect_contains "with $running, a fix that moves tables there is left" "4 more with --unsafe-fixes" \
    "$(route-audit jobs/p.yaml "$tables" $running --fix 2>&1)"
done
route-audit jobs/p.yaml "$tables" --version 3.6 --fix --unsafe-fixes >/dev/null 2>&1
expect_eq "--unsafe-fixes makes it" 377 "$(moves --version 3.6)"
fresh
expect_contains "an ignored code is not fixed" "no fixes made" \
  "$(route-audit jobs/p.yaml "$tables" --fix --ignore suffix_leak,case_mismatch 2>&1)"

expect_status "--rewrite keep --fix" 0 route-audit jobs/p.yaml "$tables" --from 3.6 --rewrite keep --fix
expect_contains "says what it did" "the rules are now for Flink CDC 3.7" "$OUTPUT"
expect_contains "and has nothing to do a second time" "need no rewriting" \
  "$(route-audit jobs/p.yaml "$tables" --from 3.6 --rewrite keep --fix 2>&1)"
expect_eq "then the upgrade moves nothing" 0 "$(moves --from 3.6)"
expect_eq "and only rules have changed" "" "$(diff original.yaml jobs/p.yaml | grep '^[<>]' | grep -vE '(source|sink)-table')"
fresh
route-audit jobs/p.yaml "$tables" --from 3.6 --rewrite adopt --fix >/dev/null 2>&1
expect_eq "--rewrite adopt --fix uses the new sinks on the old version" 0 \
  "$(count .counts.moves original.yaml "$tables" --old jobs/p.yaml --from 3.6)"

fresh
expect_status "standard input cannot be mended in place" 2 route-audit - --fix <original.yaml
expect_status "nor can a pipe" 2 route-audit <(cat original.yaml) --fix
expect_status "--unsafe-fixes needs --fix or --diff" 2 route-audit jobs/p.yaml --unsafe-fixes
expect_status "a write that fails is status 2" 2 bash -c 'ulimit -f 1; route-audit jobs/p.yaml --fix >/dev/null'
expect_eq "and leaves the file whole" "p.yaml" "$(cmp original.yaml jobs/p.yaml && ls -A jobs)"

expect_eq "--explain" 'order_db_1.orders_13 on Flink CDC 3.6
  selection   read as order_db_1.orders_13 (tables, original.yaml:6)
  transform   none
  route       routed to ods.orders3 (rule 1, original.yaml:13)
              "order_db_([1-9]|1[0-6]).orders_([1-9]|[12][0-9]|3[0-2])" matches it
  downstream  written to ods.orders3' "$(route-audit original.yaml --version 3.6 --explain order_db_1.orders_13)"
expect_eq "its JSON has the rows of route_trace" \
  "$(sql "SELECT to_json(t) FROM route_trace('shop.coupon', route_from_yaml(:'yaml')) t" -v yaml="$(<original.yaml)" | jq -c .)" \
  "$(route-audit original.yaml --explain shop.coupon --format json | jq -c '.stages[] | del(.file, .job)')"
expect_contains "a view is not read" "it is a view" \
  "$(route-audit original.yaml <(printf 'table_schema,table_name,table_type\nshop,v,VIEW\n') --explain shop.v)"
expect_contains "a table that the inventory lacks" "no such table" "$(route-audit original.yaml "$tables" --explain shop.nil)"
expect_status "the status is 0 even for a pipeline that is refused" 0 route-audit <(echo '- {source-table: a.(, sink-table: a.b}') --explain a.b
expect_eq "--who-writes" 'ods.lead is written by 2 tables on Flink CDC 3.7
  rule 9, original.yaml:29
    crm.lead
    crm.lead_source' "$(route-audit original.yaml "$tables" --who-writes ods.lead)"
expect_eq "its JSON has each table" 512 "$(count '.writers | length' original.yaml "$tables" --who-writes ods.orders)"
expect_eq "a sink that no table reaches" 0 "$(count '.writers | length' original.yaml "$tables" --who-writes ods.nil)"
# shellcheck disable=SC2016 # MySQL's quotes.
for typed in coupon shop.cuopon '`shop`.`coupon`'; do
  expect_contains "--explain $typed names the table" 'but has "shop.coupon"' \
    "$(route-audit original.yaml "$tables" --explain "$typed")"
done
expect_contains "an id without its database" "lacks a database" "$(route-audit original.yaml --explain coupon)"
expect_contains "--who-writes names a near miss" "the nearest sink is ods.payment" \
  "$(route-audit original.yaml "$tables" --who-writes ods.payments)"
expect_status "--who-writes needs tables" 2 route-audit original.yaml --who-writes ods.lead
expect_status "an answer has no CSV" 2 route-audit original.yaml --explain a.b --format csv
expect_contains "--explain shows no text of an expression" 'projection "AES_ENCRYPT(card, ..."' \
  "$(route-audit <(echo "transform: [{source-table: a.b, projection: \"AES_ENCRYPT(card, 'hunter2') AS c\"}]") --explain a.b)"
finish

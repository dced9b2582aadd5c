#!/bin/bash
# Fingerprints, baselines, --new-only and --expect.
# shellcheck source=test/lib.sh
source test/lib.sh

sample=("$ROOT/docs/examples/pipeline.yaml" "$ROOT/docs/examples/tables.txt")
cd "$SCRATCH" || exit
json() { route-audit --format json "${@:2}" | jq -c "$1"; }
codes() { json '[.findings[] | select(.severity != "info").code] | join(" ")' "$@" | tr -d '"'; }
record() { route-audit --write-baseline known.txt "$@" >/dev/null 2>&1; }

# Fingerprints
sed 's/^route:/# moved\nroute:\n  - {source-table: other.nothing, sink-table: ods.nothing}/' "${sample[0]}" >moved.yaml
for version in 3.5 3.6 3.7; do
  # The last of the overlaps that a rule lists may be pushed off that list.
  prints() { json ".findings[] | select($2).fingerprint" "$1" "${sample[1]}" --version "$version" | sort; }
  expect_eq "on $version, every fingerprint outlives an added rule" "" \
    "$(comm -23 <(prints "${sample[0]}" '.details.capped | not') <(prints moved.yaml true))"
done
printf -- '- {source-table: a.x, sink-table: c.d}\n' >once.yaml
cat once.yaml once.yaml >twice.yaml
echo a.b >ab.txt
unused() { json '.findings[] | select(.code == "unused_rule").fingerprint' twice.yaml ab.txt "$@"; }
expect_eq "equal rules differ" 2 "$(unused | sort -u | wc -l)"
record once.yaml ab.txt
expect_eq "the second is new, and keeps its fingerprint" "$(unused | tail -n 1)" "$(unused --baseline known.txt)"

printf '%s\n' '# flink cdc 3.5' 'route: []' --- 'route: []' >unread.yaml
expect_eq "a near miss of the version and a further document are two findings" '["---","flink-cdc"]' \
  "$(json '[.findings[] | select(.code == "ignored_setting").details.key]' unread.yaml)"

# Baselines
check "writing one passes whatever is found" route-audit "${sample[@]}" --fail-on warning --write-baseline known.txt
check "it is sorted" env LC_ALL=C sort -c known.txt
check "it covers all" route-audit "${sample[@]}" --fail-on warning --baseline known.txt
expect_contains "and the verdict says so" "$(($(grep -vc ' with=' known.txt) - 1)) known findings are left out." "$OUTPUT"
{ printf '\xEF\xBB\xBF\r\n' && tac known.txt | sed 's/ /\t /; s/$/  # why\r/'; } >edited.txt
expect_eq "however it is saved" '[0,[]]' "$(json '[(.findings | length), .baseline.gone]' "${sample[@]}" --baseline edited.txt)"
expect_eq "an ignored code's entries are not gone" '[]' "$(json .baseline.gone "${sample[@]}" --baseline known.txt --ignore unrouted)"
expect_status "moves are new" 1 route-audit "${sample[@]}" --from 3.6 --fail-on warning --baseline known.txt
record "${sample[@]}" --from 3.6
expect_eq "until they are recorded; they stay in the plan" '[0,377]' \
  "$(json '[.exit_status, (.moves | length)]' "${sample[@]}" --from 3.6 --fail-on warning --baseline known.txt)"

printf '%s\n' 'source: {type: mysql, tables: x.y, scan.binlog.newly-added-table.enabled: true}' >waits.yaml
sed 's/true/false/' waits.yaml >stops.yaml
record waits.yaml ab.txt
expect_eq "a known warning is hidden" "" "$(codes waits.yaml ab.txt --baseline known.txt)"
expect_eq "but not once it is an error" nothing_selected "$(codes stops.yaml ab.txt --baseline known.txt)"
record stops.yaml ab.txt
expect_eq "a known error is hidden, and so is its warning" "" \
  "$(codes stops.yaml ab.txt --baseline known.txt)$(codes waits.yaml ab.txt --baseline known.txt)"
printf -- '- {source-table: "a.(b", sink-table: c.d}\n' >refused.yaml
check "a refused pipeline's baseline is written" route-audit refused.yaml --write-baseline known.txt
expect_status "and hides no error" 1 route-audit refused.yaml --baseline known.txt
expect_status "nor does --new-only" 1 route-audit refused.yaml ab.txt --old refused.yaml --new-only

printf -- '- {source-table: shop.\\.*, sink-table: ods.all}\n' >all.yaml
printf 'shop.%s\n' orders_1 orders_2 users_1 >mixed.txt
record all.yaml mixed.txt
expect_eq "a known mixed_merge may gain a shard" "" "$(codes all.yaml <(cat mixed.txt - <<<shop.users_0) --baseline known.txt)"
expect_eq "but no other kind of table" mixed_merge "$(codes all.yaml <(cat mixed.txt - <<<shop.zones) --baseline known.txt)"

# grows CODE PIPELINE FEWER MORE [OPTION...]: the finding is new with more tables, not with fewer.
grows() {
  local count="[.findings[] | select(.code == \"$1\")] | length"
  record "$2" "$3" "${@:5}"
  expect_eq "$1 is known, and new with $4" "0 1" \
    "$(json "$count" "$2" "$3" --baseline known.txt "${@:5}") $(json "$count" "$2" "$4" --baseline known.txt "${@:5}")"
  record "$2" "$4" "${@:5}"
  expect_eq "$1 is known with fewer tables" 0 "$(json "$count" "$2" "$3" --baseline known.txt "${@:5}")"
  grep -v ' with=' known.txt >coarse.txt
  expect_eq "$1 is new under an entry without tables" 1 "$(json "$count" "$2" "$4" --baseline coarse.txt "${@:5}")"
}
listing() { printf 'shop.%s\n' "${@:2}" >"$1.txt"; }
listing nine t_1 t_9
listing ten t_1 t_9 t_10
listing copy t_1 t_9 t_1_bak
listing copies t_1 t_9 t_1_bak t_9_bak
listing other t_1 t_9 t_1_bak items
echo "- {source-table: 'shop.t_([1-9]|1[0-6])', sink-table: ods.t}" >leaks.yaml
grows suffix_leak leaks.yaml nine.txt ten.txt --version 3.6
listing harmless t_1 t_2 t_9 t_10
expect_eq "a shard that does not leak is not new" "" "$(codes leaks.yaml harmless.txt --version 3.6 --baseline known.txt)"
expect_eq "a table that has gone is no gone entry" "[]" "$(json .baseline.gone leaks.yaml nine.txt --version 3.6 --baseline known.txt)"
grows mixed_merge all.yaml copy.txt copies.txt
grows mixed_merge all.yaml copy.txt other.txt
printf '%s\n' 'sink: {type: doris}' 'route: [{source-table: shop.\.*, sink-table: t}]' >name.yaml
grows sink_name name.yaml nine.txt ten.txt
printf '%s\n' '- {source-table: shop.t_1, sink-table: ods.t}' "- {source-table: 'shop.t_(10|9)', sink-table: ods.T}" >case.yaml
grows sink_collision case.yaml nine.txt ten.txt
printf '%s\n' 'transform:' '- {source-table: shop.\.*, filter: id > 1}' '- {source-table: shop.t_\d+, filter: id < 1}' >second.yaml
grows shadowed_transform second.yaml nine.txt ten.txt
printf '%s\n' 'sink: {type: kafka, topic: a}' >topic_a.yaml
printf '%s\n' 'sink: {type: kafka, topic: b}' >topic_b.yaml
grows sink_changes topic_b.yaml nine.txt ten.txt --old topic_a.yaml
printf 'CREATE TABLE shop.t_%s (id bigint AUTO_INCREMENT PRIMARY KEY);\n' 2 3 >two.sql
printf 'CREATE TABLE shop.t_%s (id bigint AUTO_INCREMENT PRIMARY KEY);\n' 1 2 3 >three.sql
grows key_collision all.yaml two.sql three.sql
echo "- {source-table: 'shop.t_[23]', sink-table: ods.all}" >narrow.yaml
expect_eq "--new-only reports a further colliding shard" "key_collision table_moves" \
  "$(route-audit all.yaml three.sql --old narrow.yaml --new-only --format gitlab |
    jq -r '[.[] | select(.severity != "info").check_name] | join(" ")')"

expect_eq "--new-only leaves what the edit brought" unused_rule "$(codes moved.yaml "${sample[1]}" --old "${sample[0]}" --new-only)"

# refuses NAME PART ARGUMENT...
refuses() {
  expect_status "$1: exits 2" 2 route-audit "${@:3}"
  expect_contains "$1: says why" "$2" "$OUTPUT"
}
printf 'source:\n  password: hunter2\n' >secret.yaml
refuses "a missing baseline" "no such file" once.yaml --baseline absent.txt
refuses "a pipeline as a baseline" "secret.yaml: line 1 is no entry" once.yaml --baseline secret.yaml
refuses "a conflict" "line 2 marks a merge conflict" once.yaml --baseline <(printf '\n<<<<<<< HEAD\n')
refuses "overwriting an input" "would overwrite ab.txt" once.yaml ab.txt --write-baseline ./ab.txt
refuses "overwriting a list in place of a baseline" "is no baseline" once.yaml --write-baseline ab.txt
refuses "an empty value before a file" "--write-baseline needs a value" once.yaml --write-baseline= ab.txt
printf '<<<<<<< HEAD\n' >./--conflict.txt
check "a conflict may be overwritten, and a value after = may start with --" \
  route-audit once.yaml --write-baseline=--conflict.txt
refuses "a folder that is not there" "could not be written" once.yaml --write-baseline absent/known.txt
refuses "--new-only alone" "needs --old or --from" once.yaml --new-only
chmod 640 known.txt && ln -s known.txt link.txt
route-audit once.yaml ab.txt --write-baseline link.txt >/dev/null 2>&1
expect_eq "a baseline keeps its mode and its link" "640 1" "$(stat -c %a known.txt) $(grep -c unused_rule known.txt)"

# --expect
cat >shop.yaml <<'YAML'
source:
  type: mysql
  tables: shop.\.*
  tables.exclude: shop.pay
route:
  - source-table: shop.orders_\d
    sink-table: ods.orders
  - source-table: shop.coupon
    sink-table: ods.coupon
  - source-table: shop.coupon
    sink-table: audit.coupon
YAML
printf 'shop.%s\n' orders_1 orders_10 coupon pay >shop.txt
# The lines that are blamed for these rows.
blamed() { json '[.findings[] | select(.code == "unexpected_sink").span.line]' shop.yaml "${@:2}" --expect <(printf '%b' "$1"); }
expect_eq "rows that hold" "[]" "$(blamed 'shop.orders_1,ods.orders\nshop.coupon,ods.coupon\nshop.coupon,audit.coupon\nshop.pay,' shop.txt)"
expect_eq "another sink" "[7]" "$(blamed 'shop.orders_1,ods.order' shop.txt)"
expect_eq "a rule that misses" "[6]" "$(blamed 'shop.orders_10,ods.orders' shop.txt)"
expect_eq "a sink too many" "[10]" "$(blamed 'shop.coupon,ods.coupon' shop.txt)"
expect_eq "an excluded table" "[4]" "$(blamed 'shop.pay,ods.pay' shop.txt)"
expect_eq "a table that must not be read" "[3]" "$(blamed 'shop.orders_1,' shop.txt)"
expect_eq "a table that is not there" "[3]" "$(blamed 'shop.orders_2,ods.orders' shop.txt)"
expect_eq "without a table list, the listed ones are routed" "[6]" "$(blamed 'shop.orders_2,ods.orders\nshop.orders_10,ods.orders')"
for form in '%s;%s\r\n' '%s\t%s\n' '%s   %s\n' '"%s", "%s"\n' '| %s | %s |\n' '\xEF\xBB\xBF%s|%s\r'; do
  for header in '' 'source_table sink_table'; do
    # shellcheck disable=SC2059,SC2086
    printf "$form" $header shop.orders_1 ods.orders shop.orders_10 ods.orders >form.txt
    expect_eq "rows as $form ${header:+under a header}" '["shop.orders_10"]' \
      "$(json '[.findings[] | select(.code == "unexpected_sink").table_id]' shop.yaml shop.txt --expect form.txt)"
  done
done
route-audit "${sample[@]}" --format json | jq -r '.tables | (.[0] | keys_unsorted), (.[] | [.[]]) | @csv' >today.csv
expect_eq "a plan's rows pin every table" '[0,377]' "[$(for version in 3.7 3.6; do
  json '[.findings[] | select(.code == "unexpected_sink")] | length' "${sample[@]}" --expect today.csv --version "$version"
done | paste -sd,)]"

# Several jobs
printf '%s\n' 'jobs:' '- {name: eu, pipeline: shop.yaml, tables: shop.txt}' '- {name: us, pipeline: all.yaml, tables: mixed.txt}' >estate.yaml
expect_eq "a finding points into its own job's file" '[["us","all.yaml",1]]' "$(
  json '[.findings[] | select(.code == "unexpected_sink") | [.job, .file, .span.line]]' --estate estate.yaml \
    --expect <(echo shop.orders_1,ods.orders))"
record --estate estate.yaml
expect_contains "an entry names its job" 'warning unrouted job="eu" table="shop.orders_10"' "$(<known.txt)"
check "and an estate's baseline covers it" route-audit --estate estate.yaml --baseline known.txt --fail-on warning

refuses "no rows" "lists no table and sink" shop.yaml --expect <(echo source_table,sink_table)
refuses "a row without a sink" "line 2 has no sink" shop.yaml --expect <(printf 'a.b,c.d\na.c;c.d\n')
refuses "a third cell" "line 1 has too many cells" shop.yaml --expect <(echo a.b,c.d,e.f)
refuses "a pipeline as expectations" "secret.yaml: line 1" shop.yaml --expect secret.yaml
finish

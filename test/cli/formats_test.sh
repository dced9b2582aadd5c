#!/bin/bash
# The formats that point into the pipeline file: text, github, gitlab, sarif, and JSON's spans.
# SARIF_SCHEMA may name a copy of the SARIF 2.1.0 schema, for check-jsonschema.
# shellcheck source=test/lib.sh
source test/lib.sh

sample=("$ROOT/docs/examples/pipeline.yaml" "$ROOT/docs/examples/tables.txt" --from 3.6)
cd "$SCRATCH" || exit
unset GITHUB_WORKSPACE CI_PROJECT_DIR NO_COLOR
as() { route-audit --format "$@"; }
quoted() { as text "$@" | sed -n 's/^ *[0-9]\+ | //p' | sort -u; }

cat >job.yaml <<'YAML'
source: {type: mysql, tables: 'shop.\.*'}
route:
  - {description: 订单😀, source-table: 'shop.orders_\d{1,2}', sink-table: ods.orders}
YAML
span() { as json "$@" | jq -c '[.findings[] | select(.code == "comma_in_pattern").span[]]'; }
expect_eq "a span counts code points" "[3,38,3,59]" "$(span job.yaml)"
{ printf '\xEF\xBB\xBF' && sed 's/$/\r/' job.yaml; } >windows.yaml
expect_eq "in a file from Windows too" "[3,38,3,59]" "$(span windows.yaml)"
{ printf 'kind: ConfigMap\ndata:\n  job.yaml: |\n' && sed 's/^/    /' job.yaml; } >map.yaml
expect_eq "and in a ConfigMap" "[6,42,6,63]" "$(span map.yaml)"
expect_eq "SARIF has the same" '"unicodeCodePoints" [3,38,3,59]' \
  "$(as sarif job.yaml | jq -c '.runs[0] | .columnKind, [.results[] | select(.ruleId == "comma_in_pattern")
     .locations[0].physicalLocation.region[]]' | paste -sd' ')"
expect_contains "SARIF doubles braces" '{{1,2}}' "$(as sarif job.yaml | jq -r '.runs[0].results[].message.text')"
printf -- '- {sink-table: ods.订单, source-table: a.b.*}\n' >wide.yaml
expect_contains "the underline counts cells" $'a.b.*}\n    | '"$(printf '%39s' '')^^^^^"$'\n' "$(as text wide.yaml)"

expect_eq "every finding of the sample has a place and a fingerprint of its own" true \
  "$(as json "${sample[@]}" | jq '.findings | length > 0 and all(.span.line > 0 and .file != null)
     and length == (map(.fingerprint) | unique | length)')"
as sarif "${sample[@]}" >sample.sarif
expect_eq "each move is a result, on a rule" "377 true" "$(jq '.runs[0].results | map(select(.ruleId == "table_moves"))
  | length, all(.locations[0].physicalLocation.region.startLine > 12)' sample.sarif | paste -sd' ')"
expect_eq "a result's index is its rule's" true \
  "$(jq '.runs[0] | .tool.driver.rules as $rules | all(.results[]; $rules[.ruleIndex].id == .ruleId)' sample.sarif)"
expect_eq "GitLab has as many, each with a fingerprint of its own" "$(jq '.runs[0].results | length' sample.sarif)" \
  "$(as gitlab "${sample[@]}" | jq 'map(.fingerprint) | unique | length')"
expect_contains "text ends in the verdict" "Needs migration: 377 of 2,000" "$(as text "${sample[@]}" | tail -n 1)"

# Credentials
# hides NAME YAML: a line is quoted, and no format has the password.
hides() {
  printf '%s\n' "$2" >secret.yaml
  expect_contains "$1: a line is quoted" "^" "$(as text secret.yaml 2>&1)"
  expect_eq "$1: the password is not" "" \
    "$(for format in text github gitlab sarif json; do as "$format" secret.yaml; done 2>&1 | grep -i hunter)"
}
hides "in a one-line mapping" "source: {type: mysql, password: hunter2, tables: a.b.*}"
expect_eq "the rest of that line stays" "source: {type: mysql, password: ***, tables: a.b.*}" "$(quoted secret.yaml)"
hides "under a misspelt key" $'source:\n  type: mysql\n  pasword: hunter2\n  tables: a.b.*'
hides "under a rule's unknown key" "- {source-table: a.b, sink-table: c.d, pw: hunter2}"
hides "in a comment" $'- source-table: a.b.* # root/hunter2\n  sink-table: c.d'
hides "in a comment on a block" $'- source-table: >- # hunter2\n    a.b.*\n  sink-table: c.d'
hides "in a description" "- {source-table: a.b.*, sink-table: c.d, description: log in with hunter2}"
hides "in a URL" "{source: {type: mysql, tables: a.b.*}, sink: {type: doris, jdbc-url: 'jdbc:mysql://u:hunter2@h/'}}"
hides "in an address" "source: {type: mysql, hostname: 'u:hunter2@h', tables: a.b.*}"
hides "below a harmless name" "source: {type: mysql, password: {type: hunter2}, tables: a.b.*}"
hides "in a list" "source: {type: mysql, password: [hunter2, {tables: hunter3}], tables: a.b.*}"
hides "in a value from the line above" $'source: {type: mysql, password: "x\n  tables: hunter2", tables: a.b.*}'
hides "in an anchor" "source: {type: mysql, x: &hunter2 [a], password: *hunter2, tables: a.b.*}"
hides "in a key given twice" $'source:\n  type: mysql\n  password: hunter1\n  password: hunter2\n  tables: a.b.*'
hides "far along a line" "source: {type: mysql, password: $(printf 'hunter2%.0s' {1..99}), tables: a.b.*}"
hides "in an expression" "transform: [{source-table: a.b.*, filter: code = 'hunter2'}]"$'\nroute: [{source-table: a.b.*, sink-table: c.d}]'

# Control characters, and names that look like commands
printf '%s\n' '- source-table: "a.\e[2J\n::error::x ##[error]y\u009B%0A.*"' '  sink-table: c.d' >'::odd, 100%.yaml'
printf '%s\n' '{"id": "a.b\u001b[2J\n::error::z"}' >odd.txt
for format in text github; do
  OUTPUT=$(as "$format" '::odd, 100%.yaml' odd.txt)
  expect_contains "$format spells a control character out" '\u001B' "$OUTPUT"
  expect_eq "$format lets none through, and no forged command" "" \
    "$(LC_ALL=C grep -aP '\x1B|\xC2\x9B|##\[|^\s*::(?!(error|warning|notice) file=)' <<<"$OUTPUT")"
done
expect_contains "so does an error" 'a\u001B[2J.yaml: no such file' "$(route-audit $'a\e[2J.yaml' 2>&1)"
cp job.yaml 'a:b, 100% é.yaml'
expect_contains "GitHub's escapes" '::error file=a%3Ab%2C 100%25 é.yaml,line=3,' "$(as github './a:b, 100% é.yaml')"
as sarif "$PWD/a:b, 100% é.yaml" >odd.sarif
expect_eq "SARIF's" 'a%3Ab%2C%20100%25%20%C3%A9.yaml' \
  "$(jq -r '.runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri' odd.sarif)"
mkdir jobs && cp job.yaml jobs/eu.yaml
expect_eq "a path starts at the checkout" jobs/eu.yaml \
  "$(cd jobs && CI_PROJECT_DIR=$SCRATCH as gitlab eu.yaml | jq -r '.[0].location.path')"
expect_eq "two files share no fingerprint on GitLab" "" \
  "$({ as gitlab job.yaml; as gitlab jobs/eu.yaml; } | jq -r '.[].fingerprint' | sort | uniq -d)"
printf -- '- source-table: a.b.*,\n    a.c\n  sink-table: c.d\n' >long.yaml
expect_contains "an annotation of several lines has no columns" 'line=1,endLine=2,title=' "$(as github long.yaml)"

# Many findings
printf -- '- {source-table: a.b, sink-table: c.d}\n' >one.yaml
{ echo a.b && printf 'shop.%s\n' {a..z}{a..e}; } >many.txt
OUTPUT=$(as github one.yaml many.txt)
expect_eq "GitHub gets ten warnings" 10 "$(grep -c '^::warning' <<<"$OUTPUT")"
expect_contains "the tenth tells of the others" "the log has 90 more" "$OUTPUT"
expect_contains "and the log counts what it leaves out" "Not shown: 30 more warnings of unrouted" "$OUTPUT"
{ echo a.b && seq -f 'shop.t_%g' 25010; } >shards.txt
expect_eq "text shows like findings once" 1 "$(as text one.yaml shards.txt | grep -c 'warning\[')"
as sarif one.yaml shards.txt --ignore not_checked >full.sarif
expect_eq "SARIF stops where GitHub does, and says so" '25000 "Not listed: 10 more findings' \
  "$(jq '.runs[0] | (.results | length), .invocations[0].toolExecutionNotifications[0].message.text' full.sarif |
    paste -sd' ' | cut -d. -f1)"

if [[ -n ${SARIF_SCHEMA:-} ]]; then
  as sarif one.yaml >clean.sarif
  jq '.runs[0].results |= .[:5]' full.sarif >cut.sarif
  check "SARIF meets its schema" check-jsonschema --schemafile "$SARIF_SCHEMA" --default-filetype json {sample,odd,clean,cut}.sarif
else
  not_run "SARIF against its schema: SARIF_SCHEMA is not set"
fi

echo '- {source-table: d.t_\d, sink-table: o.t}' >merging.yaml
printf 'CREATE TABLE d.t_%s (id int AUTO_INCREMENT PRIMARY KEY);\n' 1 2 >merging.sql
expect_contains "text gives a block to paste its own lines" $'\n'"    primary-keys: 'id, src_table'" \
  "$(route-audit merging.yaml merging.sql --format text)"
for format in text github; do
  expect_contains "$format says what was ignored" "Ignored on request: 1 key_collision." \
    "$(route-audit merging.yaml merging.sql --format "$format" --ignore key_collision)"
done

on_terminal() { TERM=xterm script -qec "route-audit --format text job.yaml" /dev/null </dev/null | grep -c $'\e\[1;31m'; }
expect_eq "a terminal gets colour" true "$(on_terminal | jq '. > 0')"
expect_eq "unless NO_COLOR is set" 0 "$(NO_COLOR=1 on_terminal)"
finish

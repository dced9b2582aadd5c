#!/bin/bash
# Other encodings and collations give the same rows, in the same order, as UTF8 with "C".
# shellcheck source=test/pg/lib.sh
source test/pg/lib.sh

databases=0
# with_sample NAMES [DATABASE OPTIONS]
with_sample() {
  new_database "encoded_$((++databases))" "${2:-}" && sql 'CREATE EXTENSION route_router' || exit
  load_sample "$1"
}

same_in() {
  with_sample "$2" "ENCODING $1"
  expect_eq "$1 with $2" "$EXPECTED" "$(answers)"
}

with_sample "$CHINESE"
take_expected
expect_contains "a dot matches a character, not a byte" "啊_1.t啊|routed|4|啊.t_啊|" "$EXPECTED"
same_in EUC_CN "$CHINESE"
same_in SQL_ASCII "$CHINESE"
expect_status "SQL_ASCII: an id that is not UTF-8 is an error" 3 \
  sql "SELECT route_resolve(E'db.caf\\xe9', '[]')"
expect_contains "SQL_ASCII: that error names the cause" 'invalid byte sequence' "$OUTPUT"

with_sample "$LATIN"
take_expected
same_in SQL_ASCII "$LATIN"
same_in LATIN1 "$LATIN"
expect_status "LATIN1: a name that the database cannot hold is an error" 3 \
  sql 'SELECT route_from_yaml($$[{source-table: a.b, sink-table: "a.\u4e2d"}]$$)'
expect_contains "LATIN1: that error names the cause" 'no equivalent in encoding "LATIN1"' "$OUTPUT"
han='$$[{"source-table": "m.\\p{IsHan}+", "sink-table": "o.a"}, {"source-table": "m.\\.*", "sink-table": "o.b"}]$$'
expect_eq "LATIN1: an example that the database cannot hold is escaped" 'm.\x{4E00}' \
  "$(sql "SELECT e FROM route_lint($han) f(a, b, c, d, e, f, g) WHERE b = 'overlap'")"
expect_contains "LATIN1: also in a report" 4E00 "$(sql "SELECT route_report('{m.t}', $han)")"

if ! has_icu; then
  not_run "collations: this server has no ICU"
  finish
fi
new_database case_blind
sql "CREATE EXTENSION route_router;
     CREATE COLLATION blind (PROVIDER = icu, LOCALE = 'en-u-ks-level1', DETERMINISTIC = false)"
load_sample "$LATIN" blind
expect_eq "arguments whose collation ignores case and accents" "$EXPECTED" "$(answers)"

if (($(sql 'SHOW server_version_num') < 150000)); then
  not_run "a database with an ICU collation: that needs PostgreSQL 15"
else
  with_sample "$LATIN" "LOCALE_PROVIDER icu ICU_LOCALE 'tr-u-kn'"
  expect_eq "the database sorts by language" t "$(sql "SELECT 'ape' < 'Zebra' AND 't9' < 't10'")"
  expect_eq "a Turkish database that sorts numbers by value" "$EXPECTED" "$(answers)"
fi
finish

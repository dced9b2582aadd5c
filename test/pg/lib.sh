# shellcheck shell=bash
# For suites that put the same questions to the extension in different surroundings. They work in
# the database $PGDATABASE, where the extension's schema is $EXT, as SQL spells it.
#
#   new_database NAME [OPTIONS]       creates it, empty, and sets PGDATABASE
#   load_sample [NAMES] [COLLATION]   runs sample.sql; NAMES is $CHINESE (the default) or $LATIN
#   answers [SQL]                     in one session: the SQL, calls.sql, errors.sql, the cache
#   calls                             prints the queries of calls.sql

# shellcheck source=test/lib.sh
source test/lib.sh

EXT=public
# GB 2312 orders these otherwise than Unicode does.
CHINESE="订单 用户 啊"
# shellcheck disable=SC2034 # For the suites.
LATIN="café Éclair müller"

new_database() {
  sql "CREATE DATABASE $1 TEMPLATE template0 ${2:-}" -d postgres && export PGDATABASE=$1
}

# shellcheck disable=SC2120 # The arguments are optional.
load_sample() {
  local a b c
  read -r a b c <<<"${1:-$CHINESE}"
  sql '\i test/pg/sample.sql' -v ext="$EXT" -v a="$a" -v b="$b" -v c="$c" \
    -v collation="${2:-\"default\"}" || exit
}

calls() { grep '^SELECT' test/pg/calls.sql; }

# shellcheck disable=SC2120 # The argument is optional.
answers() {
  sql "${1:-}
    $(calls)
    \\set ON_ERROR_STOP off
    $(<test/pg/errors.sql)
    SELECT entries FROM :ext.route_cache_reset();
    SELECT misses FROM :ext.route_cache_stats();
    \\echo the end" -v ext="$EXT" 2>&1
}

# Sets EXPECTED to the answers in the current database, which must be those of a working extension.
take_expected() {
  EXPECTED=$(answers)
  expect_eq "every call succeeds, and every call of errors.sql fails" \
    "$(grep -c ^SELECT test/pg/errors.sql) the end" \
    "$(grep -c ^ERROR <<<"$EXPECTED") $(tail -n 1 <<<"$EXPECTED")"
}

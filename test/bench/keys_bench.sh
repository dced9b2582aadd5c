#!/bin/bash
# --check-keys on 64 shards with 10 million keys (or KEYS), on PostgreSQL and MariaDB. Interleaved
# keys are timed against the client reading them; ranges that do not meet, against a hundredth of
# the rows.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh
# shellcheck source=test/mariadb.sh
source test/mariadb.sh

rows=$((${KEYS:-10000000} / 64))
cd "$SCRATCH" || exit

# fill NAME ROWS KEY SERIES: KEY is an expression of seq and SHARD; SERIES counts seq up to ROWS.
fill() {
  echo "route: [{source-table: 'shop.$1_\\d+', sink-table: ods.t}]" >"$1.yaml"
  for shard in {1..64}; do
    echo "CREATE TABLE shop.$1_$shard (id bigint PRIMARY KEY);"
    echo "INSERT INTO shop.$1_$shard SELECT ${3//SHARD/$shard} FROM ${4//ROWS/$2};"
  done
}
fill_all() {
  fill interleaved "$rows" 'seq * 64 + SHARD' "$1"
  fill apart "$rows" 'SHARD * 100000000000 + seq' "$1"
  fill few $((rows / 100)) 'SHARD * 100000000000 + seq' "$1"
}

# compare SERVER TARGET CLIENT...: the client takes the queries as its last argument.
compare() {
  local audit=(route-audit -d "$2" --check-keys --key-budget 600 --version 3.7 --format json) ms kb base
  outcome() { "${audit[@]}" "$1" | jq -c '.keys[] | [.result, .compared_rows]'; }

  expect_eq "$1: every key is compared" "[\"disjoint\",$((rows * 64))]" "$(outcome interleaved.yaml)"
  read -r ms kb < <(CLOCK=wall measure "${audit[@]}" interleaved.yaml)
  read -r base _ < <(CLOCK=wall measure "${@:3}" "$(printf 'SELECT id FROM shop.interleaved_%s;' {1..64})")
  ratio "$1: interleaved keys, to the client" "$ms" "$base" 3
  at_most "$1: interleaved keys" "$kb" 200

  expect_eq "$1: no key is read" '["disjoint",0]' "$(outcome apart.yaml)"
  read -r ms _ < <(CLOCK=wall measure "${audit[@]}" apart.yaml)
  read -r base _ < <(CLOCK=wall measure "${audit[@]}" few.yaml)
  ratio "$1: ranges apart, to 1% of the rows" "$ms" "$base" 1.5
}

sql "CREATE SCHEMA shop; $(fill_all 'generate_series(1::bigint, ROWS) AS seq') VACUUM ANALYZE" || exit
# Before version 15, psql prints only the last result of several in one -c.
# shellcheck disable=SC2016 # The inner shell expands it.
compare PostgreSQL "$PGDATABASE" bash -c 'psql -XAtq <<<"$0"'
mariadb_start --innodb-buffer-pool-size=1G --innodb-log-file-size=512M || exit
mariadb_sql "CREATE DATABASE shop; USE shop; $(fill_all seq_1_to_ROWS)" || exit
compare MariaDB "$MARIADB_URL" mariadb --no-defaults --socket="$MARIADB_SOCKET" --user=root --batch \
  --quick --execute
finish

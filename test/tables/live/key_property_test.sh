#!/bin/bash
# On seeded random shards, lost_rows equals a plain count of rows less distinct keys: from the
# command on MariaDB and on PostgreSQL, and from route_key_collisions. SEED gives other shards.
# shellcheck source=test/tables/live/lib.sh
source test/tables/live/lib.sh

# Prints "sink, shard, a, b" for each row, where (a, b) is the key. Each sink has one kind of key and
# one layout. A shard without rows is one line with no key.
generate() {
  awk -v seed="${SEED:-1}" -v OFS='\t' '
    function pick(n) { seed = (seed * 16807) % 2147483647; return seed % n }
    BEGIN {
      split("number composite text pair", kinds, " ")
      split("a A é e 订 Z z o\047x", letters, " ")
      for (sink = 0; sink < 80; sink++) {
        kind = kinds[sink % 4 + 1]; layout = int(sink / 4) % 5; shards = 2 + pick(4)
        for (shard = 1; shard <= shards; shard++) {
          print kind sink, shard
          split("", seen)
          for (rows = pick(8) ? 1 + pick(30) : 0; rows > 0; rows--) {
            if (layout == 0) n = pick(40)                          # colliding
            if (layout == 1) n = pick(40) * shards + shard         # interleaved
            if (layout == 2) n = shard * 100 + pick(100)           # ranges apart
            if (layout == 3) n = shard * 4 + pick(5)               # ranges that touch
            if (layout == 4) n = pick(2) * 100 * shard + pick(30)  # some of each
            a = kind ~ /number|composite/ ? n - 150 : sprintf("%04d", n) letters[1 + pick(8)]
            b = kind == "composite" ? pick(2) : kind == "pair" ? letters[1 + pick(3)] : ""
            # Within a table, the collation must not take two keys for one.
            once = kind == "composite" ? n SUBSEP b : n
            if (!seen[once]++) print kind sink, shard, a, b
          }
        }
      }
    }'
}
generate >rows.tsv

# statements INTEGER_TYPES...: the shards take the types in turns.
statements() {
  awk -F'\t' -v types="$*" '
    function literal(text) { gsub("\047", "\047\047", text); return "\047" text "\047" }
    { table = "shop." $1 "_" $2; two = $1 ~ /composite|pair/ }
    NF == 2 {
      count = split(types, integers, " ")
      type = $1 ~ /number|composite/ ? integers[1 + $2 % count] : "varchar(20)"
      print "CREATE TABLE " table " (a " type ", b " type ", PRIMARY KEY (" (two ? "a, b" : "a") "));"
    }
    NF > 2 { print "INSERT INTO " table " VALUES (" literal($3) ", " (two ? literal($4) : "NULL") ");" }
  ' rows.tsv
}

expected=$(LC_ALL=C awk -F'\t' '
  { lost[$1] += NF > 2 && seen[$1, $3, $4]++ > 0 }
  END { for (sink in lost) print "ods." sink, lost[sink] ? "collide" : "disjoint", lost[sink] }
' rows.tsv | LC_ALL=C sort)
check "some sinks collide" test "$(grep -c collide <<<"$expected")" -ge 20
check "some are disjoint" test "$(grep -c disjoint <<<"$expected")" -ge 20

keys() {
  route-audit <(pipeline "$1") -d "$2" --check-keys --format json |
    jq -r '.keys[] | "\(.sink_table) \(.result) \(.lost_rows)"'
}

sql "CREATE SCHEMA shop; BEGIN; $(statements int bigint 'numeric(12,2)') COMMIT" || exit
expect_eq "PostgreSQL" "$expected" "$(keys postgres "$PGDATABASE")"
expect_eq "route_key_collisions" "$expected" "$(sql "
  SELECT sink_table, result, lost_rows FROM route_key_collisions(route_from_yaml(:'yaml'))" \
  -F ' ' -v yaml="$(pipeline postgres)")"

mariadb_start || exit
mariadb_sql "CREATE DATABASE shop; $(statements int bigint 'decimal(12,2)')" || exit
expect_eq "MariaDB" "$expected" "$(keys mysql "$MARIADB_URL")"
finish

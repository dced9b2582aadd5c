#!/bin/bash
# A script, the dumps and exports of the database that it makes, and that database's live catalog
# all give the same definitions.
# shellcheck source=test/docs/lib.sh
source test/docs/lib.sh
# shellcheck source=test/mariadb.sh
source test/mariadb.sh

# definitions FILE [JQ FILTER]: a line for each table, and any warning.
definitions() {
  local content
  # Text in SQL cannot hold the bytes of a BLOB.
  content=$(tr -d '\000\377' <"$1" | base64 -w0)
  sql "SELECT route_definitions(convert_from(decode('$content', 'base64'), 'UTF8'))" 2>&1 |
    jq -Rc "(fromjson | ${2:-.})? // select(startswith(\"{\") | not)"
}

# What the command says of each table that is read and of each sink, from a file or with -d.
audited() {
  route-audit "$SCRATCH/pipeline.yaml" "$@" --format json |
    jq -c '(.tables[] | select(.status != "excluded")), .sinks[], (.findings[] | {code, table_id})'
}

# The manual's query that has this text.
documented() {
  local block
  for block in "${BODY[@]}"; do [[ $block != *"$1"* ]] || echo "$block"; done
}

# The rows below the header, in another order.
shuffled() { sed -u 1q && sort -R --random-source=test/tables/dumps/mysql.sql; }

read_page docs/inputs.md
file=$SCRATCH/tables
printf 'route:\n  - source-table: shop_1.orders_[0-9]\n    sink-table: ods.orders\n' >"$SCRATCH/pipeline.yaml"

mariadb_start || exit
check "MariaDB takes the script" mariadb_sql "$(<test/tables/dumps/mysql.sql)"
dump() { as_mariadb_root mariadb-dump "$@" >"$file"; }
databases=(--databases shop_1 shop.2)

dump --no-data "${databases[@]}"
expected=$(definitions "$file")
# shellcheck disable=SC2016 # The backticks are part of a name.
expect_eq "the dump has the script's tables" \
  '"shop.2".moved "shop.2".订单 `x` shop_1.keyless shop_1.one_unique shop_1.orders_0 shop_1.orders_1 shop_1.recent shop_1.renamed shop_1.seq_own shop_1.seq_shared_1 shop_1.seq_shared_2 shop_1.types' \
  "$(jq -r .id <<<"$expected" | paste -sd ' ')"
live=$(audited -d "$MARIADB_URL")
expect_contains "the live catalog gives columns" '"BIGINT' "$live"

# MariaDB adds a display width to a type that has none. A server also spells a default its own way.
no_defaults='del(.columns[]?.default)'
no_widths=$no_defaults' | .columns[]?.type |= sub("(?<name>int|year)\\([0-9]+\\)"; .name)'
expect_eq "the script gives what its dump gives" "$(definitions "$file" "$no_widths")" \
  "$(definitions test/tables/dumps/mysql.sql "$no_widths")"

for options in '' '--routines --events --add-drop-database' --compact --skip-comments --skip-opt \
  '--skip-extended-insert --complete-insert --hex-blob' --compatible=ansi; do
  read -ra arguments <<<"$options"
  dump "${arguments[@]}" "${databases[@]}"
  # These two leave out AUTO_INCREMENT.
  filter=.
  [[ $options != --skip-opt && $options != --compatible=* ]] || filter='del(.columns[]?.generated)'
  expect_eq "mariadb-dump $options" "$(jq -c "$filter" <<<"$expected")" "$(definitions "$file" "$filter")"
done

dump --routines "${databases[@]}"
expect_eq "a dump with binary rows is audited as the live catalog is" "$live" "$(audited "$file")"
head -n -25 "$file" >"$file.cut"
expect_status "a dump that is cut short is refused" 2 route-audit "$SCRATCH/pipeline.yaml" "$file.cut"
expect_contains "and the message says so" "cut short" "$OUTPUT"

dump shop_1
expect_eq "the header names the database" "$(grep '"id":"shop_1' <<<"$expected")" "$(definitions "$file")"
dump --compact shop_1
expect_contains "or the option does" '"other.orders_0"' "$(audited "$file" --default-database other)"

# An export shows a NOT NULL unique key as the primary one, and a key in the table's order.
either_key='if .id == "shop_1.types" then .primary_key = .unique_key | del(.unique_key)
  elif .id == "shop_1.renamed" then .primary_key = ["ee", "a"] else . end'
export_columns() { as_mariadb_root mariadb "$1" --execute="$2"; }
export_columns --batch "$(documented column_key)" | shuffled >"$file"
expect_eq "the manual's export from MySQL" "$(jq -c "$either_key" <<<"$expected")" "$(definitions "$file")"
for layout in --batch --table; do
  export_columns "$layout" "SELECT * FROM information_schema.columns
    WHERE table_schema LIKE 'shop%' AND table_name NOT IN ('recent', 'own_ids', 'shared_ids') ORDER BY column_name" >"$file"
  expect_eq "every column of the view, with $layout" \
    "$(jq -c "$either_key | select(.columns)" <<<"$expected")" "$(definitions "$file")"
done

createdb made
made() { PGDATABASE=made "$@"; }
check "PostgreSQL takes the script" made psql -Xq -v ON_ERROR_STOP=1 -f test/tables/dumps/postgres.sql
made sql 'CREATE EXTENSION route_router'
# Live, a view has columns too, and a foreign table stands for the table behind it.
expected=$(made sql "
  SELECT d FROM pg_class AS c, route_definition(c.oid) AS d
  WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND relname NOT LIKE 'route\_%'
    AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema')
  ORDER BY convert_to(d ->> 'id', 'UTF8')" |
  jq -c 'del(.remote) | if .kind == "view" then {id, kind} else . end')
expect_eq "the catalog has the script's tables" 22 "$(wc -l <<<"$expected")"
made sql 'DROP EXTENSION route_router'
expect_eq "the script gives what the catalog gives" "$(jq -c "$no_defaults" <<<"$expected")" \
  "$(definitions test/tables/dumps/postgres.sql "$no_defaults")"
expect_eq "which has defaults, sequences, unique indexes and what is logged" \
  '["shard_1.counted_id_seq",["b","a"],false,"index","'"'b'::mood"'"]' "$(jq -sc 'INDEX(.id) |
    [.["shard_1.counted_0"].columns[0].sequence,
     (.["shard_1.indexed"] | .unique_key, .logged, .replica_identity, .columns[2].default)]' <<<"$expected")"

for options in --schema-only '' --clean '--clean --if-exists' --column-inserts --quote-all-identifiers \
  '--disable-dollar-quoting --use-set-session-authorization'; do
  read -ra arguments <<<"$options"
  pg_dump "${arguments[@]}" made >"$file"
  expect_eq "pg_dump $options" "$expected" "$(definitions "$file")"
done
pg_dump --create --clean made >"$file"
expect_eq "pg_dump --create names the database" "$(jq -c '(.id, (.columns[]?.sequence // empty)) |= "made." + .' <<<"$expected")" \
  "$(definitions "$file")"
head -n -20 "$file" >"$file.cut"
expect_contains "a pg_dump that is cut short is refused" "cut short" "$(definitions "$file.cut")"

psql -X --csv -d made -c "$(documented key_position | tr -d ';') ORDER BY column_name" >"$file"
expect_eq "the manual's export from PostgreSQL, which has no materialized view" \
  "$(grep -v shard_1.totals <<<"$expected" | jq -c 'del(.columns[]?.enum)')" "$(definitions "$file")"
dropdb made

# An export is read through a window of 8 MB.
{
  echo note,table_schema,table_name,column_name,ordinal_position,column_type
  for column in {1..90}; do printf '"%100000s\n",d,t,c%d,%d,int\n' x "$column" "$column"; done
} >"$file"
expect_eq "a large export keeps every row" 90 "$(definitions "$file" '.columns | length')"

printf 'USE d;\nCREATE TABLE t (a int);\nALTER TABLE t SHARD BY a;\n' >"$file"
expect_contains "route_definitions warns of an unread statement" "WARNING:  line 3" "$(definitions "$file")"
expect_eq "and the command reports it" '["warning",3,"d.t"]' \
  "$(route-audit "$SCRATCH/pipeline.yaml" "$file" --format json |
    jq -c '.findings[] | select(.code == "unread_statement") | [.severity, .line, .table_id]')"
finish

#!/bin/bash
# The manual's export from MySQL, as it stands there, from a throwaway MariaDB to route-audit.
# shellcheck source=test/docs/lib.sh
source test/docs/lib.sh
# shellcheck source=test/mariadb.sh
source test/mariadb.sh

read_page docs/auditing.md
for block in "${BODY[@]}"; do
  [[ $block != *information_schema.tables* ]] || export_and_audit=$block
done
expect_contains "the manual has the export" route-audit "${export_and_audit:-}"

mariadb_start || exit

# Stands in for the client: any host is that server.
# shellcheck disable=SC2317 # The example calls it.
mysql() {
  local argument arguments=()
  for argument; do [[ $argument == --host=* ]] || arguments+=("$argument"); done
  mariadb --no-defaults --protocol=socket --socket="$MARIADB_SOCKET" --user=root "${arguments[@]}"
}

# shellcheck disable=SC2016 # The backticks are MySQL's.
check "tables are created" mysql --default-character-set=utf8mb4 --execute='
  CREATE DATABASE order_db_1; CREATE DATABASE shop;
  CREATE TABLE order_db_1.orders_10 (id int);
  CREATE TABLE shop.`订单` (id int);
  CREATE TABLE shop.`a, "b"` (id int);
  CREATE TABLE shop.coupon_bak (id int);
  CREATE VIEW shop.a_view AS SELECT 1'

cp docs/examples/pipeline.yaml "$SCRATCH"
# shellcheck disable=SC2317 # Called through expect_status.
run_example() (cd "$SCRATCH" && eval "$export_and_audit")
expect_status "the export is audited, and has warnings" 1 run_example
expect_contains "the audit has the name that older Doris refuses" 'ods.a, "b"' "$OUTPUT"
expect_eq "it has the tables, and no view or system table" \
  $'order_db_1.orders_10 ods.orders\nshop.a, "b" ods.a, "b"\nshop.coupon_bak null\nshop.订单 ods.订单' \
  "$(route-audit "$SCRATCH"/{pipeline.yaml,tables.txt} --format json |
    jq -r '.tables[] | "\(.source_table) \(.sink_table)"')"

mariadb_stop
expect_status "a server that is down fails the export" 1 run_example
expect_eq "and nothing is audited" "" "$(grep 'Route audit' <<<"$OUTPUT")"
finish

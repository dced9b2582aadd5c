#!/bin/bash
# -d on PostgreSQL and MariaDB: accounts, passwords, failures and signals. Every address here is a
# socket of a server that this suite starts, or a path beside one.
# shellcheck source=test/tables/live/lib.sh
source test/tables/live/lib.sh

pipeline postgres >postgres.yaml
pipeline mysql >mysql.yaml
count_tables() { route-audit "$@" --format json | jq .inputs.tables.count; }
shards='CREATE TABLE shop.orders_1 (id int PRIMARY KEY); INSERT INTO shop.orders_1 VALUES (1), (3);
        CREATE TABLE shop.orders_2 (id int PRIMARY KEY); INSERT INTO shop.orders_2 VALUES (2), (4);'

# A PostgreSQL that has not even the extension's files, and asks one role for its password.
stage_postgres && server_create "$STAGE_BINDIR" || exit
printf '%s\n' 'local all cdc scram-sha-256' 'local all all trust' >"$SERVER/data/pg_hba.conf"
server_launch "$SERVER" log_statement=all && server_use "$SERVER" || exit
sql "CREATE ROLE cdc LOGIN PASSWORD 'SEC/@#%RET'; CREATE DATABASE db ENCODING 'LATIN1' TEMPLATE template0"
export PGDATABASE=db
sql "CREATE SCHEMA shop; $shards CREATE TABLE shop.\"café\" (id int PRIMARY KEY); GRANT USAGE ON SCHEMA shop TO cdc;
     GRANT SELECT ON ALL TABLES IN SCHEMA shop TO cdc"
for table in orders_1 orders_2 café; do sql "ALTER TABLE shop.\"$table\" REPLICA IDENTITY FULL"; done

mariadb_start || exit
mariadb_sql "CREATE DATABASE shop; $shards CREATE DATABASE other; CREATE TABLE other.t (id int);
  CREATE TABLE shop.hidden (id int); CREATE USER cdc@localhost IDENTIFIED BY 'SEC/@#%RET';
  GRANT SELECT ON shop.orders_1 TO cdc@localhost; GRANT SELECT ON shop.orders_2 TO cdc@localhost"
socket="socket=$MARIADB_SOCKET"
escaped=SEC%2F%40%23%25RET

# The ways to give a password
next_xid() { sql 'SELECT pg_snapshot_xmax(pg_current_snapshot())'; }
before=$(next_xid)
: >"$SERVER/log"
expect_status "a plain role" 0 route-audit postgres.yaml -d "postgresql://cdc:$escaped@/db" --check-keys --fail-on error
expect_contains "the report names the server" "of PostgreSQL" "$OUTPUT"
expect_contains "names in LATIN1 arrive" "café" "$OUTPUT"
check "and no password" test "${OUTPUT/SEC/}" == "$OUTPUT"
expect_eq "nothing was written" "$before" "$(next_xid)"
check "the server logged the queries" grep -q 'READ ONLY' "$SERVER/log"
expect_eq "and nothing of the pipeline" 0 "$(grep -acF ods. "$SERVER/log")"
expect_eq "PG variables" 3 "$(PGUSER=cdc PGPASSWORD='SEC/@#%RET' PGOPTIONS='-c search_path=' \
  count_tables postgres.yaml -d db)"

expect_status "a MySQL URL" 0 route-audit mysql.yaml -d "mysql://cdc:$escaped@localhost/?$socket" --check-keys
expect_contains "the report says what an account sees" "only the tables that it has rights on" "$OUTPUT"
check "and no password" test "${OUTPUT/SEC/}" == "$OUTPUT"
expect_eq "root sees all" 4 "$(count_tables mysql.yaml -d "$MARIADB_URL")"
expect_eq "a database narrows that" 3 "$(count_tables mysql.yaml -d "mysql://root@/shop?$socket")"
expect_eq "/ @ and # need no escape" 2 "$(count_tables mysql.yaml -d "mysql://cdc:SEC/@#%25RET@/?$socket")"
expect_eq "MYSQL_PWD" 2 "$(MYSQL_PWD='SEC/@#%RET' count_tables mysql.yaml -d "mysql://cdc@/?$socket")"
printf '%s\n' '[client]' user=cdc 'password="SEC/@#%RET"' database=other \
  default-character-set=latin1 'init-command=SET sql_select_limit = 1' >.my.cnf
expect_eq "an option file, which cannot shorten the inventory" 2 "$(count_tables mysql.yaml -d "mysql:///?$socket")"
mv .my.cnf client.cnf
expect_eq "another file" 2 "$(count_tables mysql.yaml -d "mysql:///?$socket&defaults-file=$PWD/client.cnf")"

# on_terminal TYPE TARGET types the password once it is asked for.
on_terminal() {
  : >typescript
  # shellcheck disable=SC2094 # One side waits for what the other writes.
  { await grep -q Password: typescript && echo 'SEC/@#%RET' && await grep -q 'Route audit' typescript; } |
    script -qfec "route-audit $1.yaml --format markdown -d '$2'" typescript >/dev/null
  grep -c -e 'Route audit' -e SEC typescript
}
expect_eq "a terminal asks for PostgreSQL's password, unseen" 1 "$(on_terminal postgres user=cdc)"
expect_eq "and for MySQL's" 1 "$(on_terminal mysql "mysql://cdc@/?$socket")"
refuses "nothing else does" "no password supplied" postgres.yaml -d user=cdc
refuses "nor for MySQL" "Access denied" mysql.yaml -d "mysql://cdc@/?$socket"

# Failures have a cause, and never show the password, wherever a slip has put it.
while IFS='|' read -r cause target; do
  refuses "-d $target" "$cause" mysql.yaml -d "$target"
done <<TARGETS
password authentication failed|user=cdc password=SECRET
"nowhere" does not exist|dbname=nowhere password=SECRET
No such file|host=$SERVER/down password=SECRET
JDBC|jdbc:postgresql://cdc:SECRET@/db
JDBC|jdbc:mysql:///shop?$socket&password=SECRET
neither|pg://cdc:SECRET@/db
neither|mysql+pymysql://cdc:SECRET@/shop?$socket
does not exist|cdc:SECRET@/db
does not exist|cdc/SECRET@db
does not exist|postgresql:/cdc:SECRET@/db
does not exist|mysql:cdc:SECRET
does not exist|db SECRET
does not exist|cdc:$(printf 'SECRET%.0s' {1..20})
authentication failed| PostgreSQL://cdc:SECRET@/db
out of place|postgresql://cdc:SEC@RET@/db?host=$SERVER
out of place|postgresql://cdc:SEC/RET@/db?host=$SERVER
authentication failed|postgresql://cdc:SEC#RET@/db
not a URI|postgresql://cdc:SEC%RET@/db
not a URI|postgresql:///db?pwd=SECRET
does not exist|postgresql://SECRET@/db
does not exist|postgresql://SECRET:cdc@/db
does not exist|postgresql://cdc;SECRET@/db
does not exist|postgresql:///db;password=SECRET
does not exist|user=$(printf 'SECRET%.0s' {1..20})
not valid|postgresql://:SECRET/db
keyword=value|user=cdc pwd=SECRET
keyword=value|user=cdc password=SEC RET
keyword=value|user=cdc password='SECRET
does not exist|dbname=db;password=SECRET
does not exist|dbname=db user= password=SECRET
no server answers|host=$SERVER;password=SECRET
invalid sslmode|sslmode=SECRET
Access denied|mysql://cdc:SECRET@/?$socket
Access denied|mysql://cdc:SEC RET@/?$socket
Access denied|mysql://SECRET@/?$socket
Access denied|mysql://SECRET:cdc@/?$socket
access was denied|mysql://cdc;SECRET@/?$socket
out of place|mysql://cdc:SECRET@/a@b?$socket
out of place|mysql://cdc/SECRET@/?$socket
Unknown database 'nowhere'|mysql://root@/nowhere?$socket
does not exist|mysql://root@/shop;pwd=SECRET?$socket
Can't connect|mysql://cdc:SECRET@/?$socket.down
no server answers|mysql://cdc@/?$socket;password=SECRET
a % that|mysql://cdc:SEC%RET@/?$socket
a port that|mysql://:SECRET/shop?$socket
a parameter other|mysql://cdc@/?$socket&password=SECRET
TARGETS
if [[ -z ${MYSQL_PREFIX:-} ]]; then # MySQL makes itself a certificate.
  refuses "a server without TLS" "does not offer TLS" mysql.yaml -d "$MARIADB_URL&ssl-mode=required"
  mkdir tls.d && printf '[client]\r\nloose_ssl_mode = "Required" # always\r\n' >tls.d/tls.cnf
  printf '%s\n' '[client]' ssl-mode=DISABLED "!includedir $PWD/tls.d" '[mysqldump]' ssl-mode=DISABLED >tls.cnf
  refuses "also where an option file asks for it" "does not offer TLS" mysql.yaml -d "$MARIADB_URL&defaults-file=tls.cnf"
  expect_eq "but the URL beats the file" 4 "$(count_tables mysql.yaml -d "$MARIADB_URL&defaults-file=tls.cnf&ssl-mode=DISABLED")"
fi
expect_eq "an option file may be a pipe" 4 \
  "$(count_tables mysql.yaml -d "mysql://root@localhost/?defaults-file="<(printf '[client]\n%s\n' "$socket"))"
refuses "whose ssl-mode is read too" "ssl-mode" mysql.yaml -d "$MARIADB_URL&defaults-file="<(printf '[client]\nssl-mode=sometimes\n')
refuses "a URL in place of a file" "no such file" mysql.yaml "mysql://cdc:SECRET@/?$socket"
refuses "the rest of one that a space cut in two" "no such file" mysql.yaml "RET@/?$socket"

# A table is locked, so the command's query waits until something ends it.
# shellcheck disable=SC2317 # Called by computed names.
{
  postgres_query() {
    sql "SELECT pid FROM pg_stat_activity WHERE application_name = 'route-audit' AND wait_event_type = 'Lock'"
  }
  mysql_query() {
    mariadb_sql "SELECT id FROM information_schema.processlist WHERE state LIKE 'Waiting for table%'"
  }
  is_waiting() { [[ -n $("$1_query") ]]; }
  is_gone() { ! is_waiting "$1"; }
  postgres_kill() { sql "SELECT pg_terminate_backend($1)" >/dev/null; }
  mysql_kill() { mariadb_sql "KILL $1"; }
}
exec 3> >(psql -XAtq >postgres.locked) 4> >(as_mariadb_root mariadb --unbuffered >mysql.locked)
echo 'BEGIN; LOCK shop.orders_2; SELECT 1;' >&3
echo 'LOCK TABLES shop.orders_2 WRITE; SELECT 1;' >&4

declare -A targets=([postgres]=db [mysql]=$MARIADB_URL)
set -m # or a background command ignores SIGINT
for type in postgres mysql; do
  await test -s "$type.locked"
  audit=(route-audit "$type.yaml" -d "${targets[$type]}" --check-keys --format json)
  expect_eq "$type: the budget ends a query" '["undecided",null,"the time budget ran out"]' \
    "$("${audit[@]}" --key-budget 0.3 | jq -c '.keys[] | [.result, .lost_rows, .reason]')"
  check "$type: on the server too" await is_gone "$type"
  for ending in INT:130 TERM:143 lost:2; do
    "${audit[@]}" >out 2>err &
    check "$type, $ending: the query waits" await is_waiting "$type"
    if [[ $ending == lost:* ]]; then "${type}_kill" "$("${type}_query")"; else kill "-${ending%:*}" $!; fi
    wait $! 2>/dev/null
    expect_eq "$type, $ending: the status, and no report" "${ending#*:}" "$?$(<out)"
    check "$type, $ending: the query is gone" await is_gone "$type"
  done
  expect_contains "$type: a lost connection is named" "the connection was lost" "$(<err)"
done
set +m
# Six jobs wait on the lock. The first uses up the budget, so the server meets only its query.
{ echo jobs: && printf -- '- {name: j%s, pipeline: postgres.yaml, database: db}\n' {1..6}; } >estate.yaml
locks() { grep -c 'canceling statement due to' "$PGHOST/log"; }
before=$(locks)
route-audit --estate estate.yaml --check-keys --key-budget 0.5 >/dev/null
expect_eq "the budget is for the whole run" 1 "$(($(locks) - before))"
exec 3>&- 4>&-

# While rows flow
sql 'INSERT INTO shop.orders_2 SELECT generate_series(5, 490000)'
mariadb_sql 'INSERT INTO shop.orders_2
  WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 699)
  SELECT 5 + a.i * 700 + b.i FROM n AS a, n AS b ORDER BY 1'
for type in postgres mysql; do
  expect_eq "$type: the budget ends a stream" "the time budget ran out" "$(route-audit "$type.yaml" \
    -d "${targets[$type]}" --check-keys --key-budget 0.05 --check-server --format json | jq -r '.keys[].reason')"
done

# TLS, and a server that does not answer
mariadb_stop
for name in server other; do
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
    -keyout "$MARIADB/$name.key" -out "$MARIADB/$name.pem" 2>/dev/null && chmod 644 "$MARIADB/$name.key"
done
mariadb_launch --ssl-{ca,cert}="$MARIADB/server.pem" --ssl-key="$MARIADB/server.key" || exit
mariadb_sql 'ALTER USER cdc@localhost REQUIRE SSL'
url="mysql://cdc:$escaped@/?$socket"
expect_eq "TLS" 2 "$(count_tables mysql.yaml -d "$url&ssl-mode=VERIFY_IDENTITY&ssl-ca=$MARIADB/server.pem")"
refuses "another certificate" certificate mysql.yaml -d "$url&ssl-mode=VERIFY_IDENTITY&ssl-ca=$MARIADB/other.pem"
refuses "TLS turned off" "Access denied" mysql.yaml -d "$url&ssl-mode=DISABLED"
option_file() { printf '%s\n' '[client]' "$@" >.my.cnf; }
option_file ssl-verify-server-cert=0
refuses "an option file cannot stop the check" certificate mysql.yaml -d "$url&ssl-mode=VERIFY_IDENTITY"
option_file "ssl-ca=$MARIADB/server.pem"
refuses "nor replace the URL's authority" certificate mysql.yaml \
  -d "$url&ssl-mode=VERIFY_IDENTITY&ssl-ca=$MARIADB/other.pem"
refuses "nor turn TLS on" "Access denied" mysql.yaml -d "$url&ssl-mode=DISABLED"
expect_eq "but it gives what the URL leaves out" 2 "$(count_tables mysql.yaml -d "$url&ssl-mode=VERIFY_IDENTITY")"
mkdir trusted && cp "$MARIADB/server.pem" trusted && openssl rehash trusted
option_file "ssl-capath=$PWD/trusted"
refuses "it adds no authority to the URL's" certificate mysql.yaml \
  -d "$url&ssl-mode=VERIFY_IDENTITY&ssl-ca=$MARIADB/other.pem"
option_file ssl-verify-server-cert=1
refuses "its own check holds without an ssl-mode" certificate mysql.yaml -d "$url"
option_file ssl-verify-server-cert=1 ssl-mode=REQUIRED
refuses "and beside its own ssl-mode" certificate mysql.yaml -d "$url"
option_file ssl-mode=REQUIRED
expect_eq "which turns TLS on" 2 "$(count_tables mysql.yaml -d "$url")"
for mode in VERIFY_CA VERIFY_IDENTITY; do
  option_file "ssl-mode=$mode"
  refuses "or, as $mode, the check" certificate mysql.yaml -d "$url"
  option_file
  refuses "as in the URL" certificate mysql.yaml -d "$url&ssl-mode=$mode"
done
option_file ssl-mode=REQURED
refuses "and is not passed over if misspelt" "unknown ssl-mode" mysql.yaml -d "$url"
option_file connect-timeout=600
kill -STOP "$(<"$MARIADB/pid")"
refuses "a connect timeout" "did not answer in time" mysql.yaml -d "$url&connect-timeout=1"
kill -CONT "$(<"$MARIADB/pid")"
finish

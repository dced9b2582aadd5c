#!/bin/bash
# --check-server finds what is missing, and the statements that it gives cure it.
# shellcheck source=test/tables/live/lib.sh
source test/tables/live/lib.sh

# audit TYPE TARGET [OPTIONS OF THE SOURCE] leaves the findings in $FOUND.
audit() {
  FOUND=$(route-audit <(pipeline "$1" | sed "/^source/s|}|${3:+, $3}}|") -d "$2" --check-server --format json |
    jq '[.findings[] | select(.code == "source_not_ready" or (.code == "not_checked" and .severity == "error"))]')
}
unmet() { jq -r 'map(.details.requirement // .code) | sort | join(", ")' <<<"$FOUND"; }
statements() { jq -r '.[].details.statement // empty' <<<"$FOUND"; }

server_create "$STAGE_BINDIR" && server_launch "$SERVER" && server_use "$SERVER" || exit
sql "ALTER SYSTEM SET max_replication_slots = 0; ALTER SYSTEM SET max_wal_senders = 0;
     CREATE ROLE \"c\"\"dc\" LOGIN; CREATE DATABASE db"
export PGDATABASE=db
sql 'CREATE SCHEMA shop; CREATE TABLE shop."or""ders_1" (id int PRIMARY KEY); CREATE TABLE unselected ()'
restart() { server_stop "$SERVER" && server_launch "$SERVER"; }
restart
role='user=c"dc'
audit postgres "$role"
expect_eq "a plain PostgreSQL and role" \
  "REPLICA IDENTITY, REPLICATION, SELECT, max_replication_slots, max_wal_senders, publication, wal_level" "$(unmet)"
check "the statements run" sql "$(statements)"
restart
audit postgres "$role"
expect_eq "and cure it" "" "$(unmet)"
check "the role can make a slot" sql "SELECT pg_create_logical_replication_slot('mine', 'pgoutput')" -d "$role"
sql "SELECT pg_create_physical_replication_slot('other' || n) FROM generate_series(1, 9) AS n" >/dev/null
audit postgres "$role" 'slot.name: another'
expect_eq "all slots are taken" max_replication_slots "$(unmet)"
audit postgres "$role" 'slot.name: mine'
expect_eq "but one is the job's own" "" "$(unmet)"
audit postgres "$role" 'slot.name: other1'
expect_eq "or cannot be" slot.name "$(unmet)"
sql 'CREATE PUBLICATION few FOR TABLE unselected'
audit postgres "$role" 'slot.name: mine, debezium.publication.name: few'
expect_eq "a publication lacks the table" publication "$(unmet)"
sql "$(statements)"
audit postgres "$role" 'slot.name: mine, debezium.publication.name: few'
expect_eq "and is cured" "" "$(unmet)"

# cured NAME REQUIREMENTS SQL: after the SQL these are unmet, and their statements leave none.
cured() {
  sql "$3"
  audit postgres "$role" 'slot.name: mine, debezium.publication.name: few'
  expect_eq "$1" "$2" "$(unmet)"
  sql "$(statements)"
  audit postgres "$role" 'slot.name: mine, debezium.publication.name: few'
  expect_eq "$1: cured" "" "$(unmet)"
}
sql 'ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC'
cured "a publication of inserts alone" publish "ALTER PUBLICATION few SET (publish = 'insert')"
cured "a leaf that is published as its root" "REPLICA IDENTITY, publish_via_partition_root" "
  CREATE TABLE shop.events (id int PRIMARY KEY, a int) PARTITION BY HASH (id);
  CREATE TABLE shop.events_0 PARTITION OF shop.events FOR VALUES WITH (MODULUS 1, REMAINDER 0);
  ALTER PUBLICATION few ADD TABLE shop.events; ALTER PUBLICATION few SET (publish_via_partition_root)"
sql 'CREATE TABLE shop.t_1 (id int PRIMARY KEY, a int); ALTER TABLE shop.t_1 REPLICA IDENTITY FULL'
if (($(sql 'SHOW server_version_num') >= 150000)); then
  cured "a row filter" publication 'ALTER PUBLICATION few ADD TABLE shop.t_1 WHERE (id > 0)'
  cured "a column list" publication \
    'ALTER PUBLICATION few DROP TABLE shop.t_1; ALTER PUBLICATION few ADD TABLE shop.t_1 (id)'
fi
cured "an unlogged table" LOGGED \
  'DROP PUBLICATION few; CREATE PUBLICATION few FOR ALL TABLES; ALTER TABLE shop.t_1 SET UNLOGGED'
cured "a policy that lets all rows through" "" \
  'ALTER TABLE shop.t_1 ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON shop.t_1 USING (true)'
cured "one that does not" BYPASSRLS 'ALTER POLICY p ON shop.t_1 USING (a = 1)'
audit postgres "$role" 'slot.name: mine, decoding.plugin.name: decoderbufs'
expect_eq "a slot of another plugin" slot.name "$(unmet)"
sql 'ALTER TABLE shop.t_1 REPLICA IDENTITY NOTHING'
expect_eq "beside a list, the server tells the replica identity" '["REPLICA IDENTITY"]' \
  "$(route-audit <(pipeline postgres | sed '/^source/s|}|, slot.name: mine}|') <(echo shop.t_1) -d "$role" --check-server \
    --format json | jq -c '[.findings[].details.requirement // empty]')"
sql 'ALTER TABLE shop.t_1 REPLICA IDENTITY FULL; REVOKE SELECT ON pg_replication_slots FROM PUBLIC'
audit postgres "$role" 'slot.name: mine'
expect_eq "a catalog that the role may not read" not_checked "$(unmet)"

mariadb_start --binlog-format=MIXED --binlog-row-image=MINIMAL --skip-log-bin || exit
# shellcheck disable=SC2016 # Backticks are MySQL's.
mariadb_sql 'CREATE DATABASE shop; CREATE TABLE shop.`or``ders_1` (id int PRIMARY KEY);
             CREATE USER cdc@localhost; GRANT INSERT ON shop.* TO cdc@localhost'
account=${MARIADB_URL/root/cdc}
audit mysql "$account"
expect_eq "a plain MariaDB and account" \
  "REPLICATION CLIENT, REPLICATION SLAVE, SELECT, binlog_format, binlog_row_image, log_bin" "$(unmet)"
check "the statements run" mariadb_sql "$(statements)"
audit mysql "$account"
expect_eq "and leave what needs a restart" log_bin "$(unmet)"
mariadb_stop
mariadb_launch --log-bin --server-id=1 --binlog-format=ROW --default-time-zone=+08:00 || exit
audit mysql "$account" 'server-time-zone: Asia/Shanghai'
expect_eq "which cures the rest" "" "$(unmet)"
audit mysql "$account" 'server-time-zone: UTC'
expect_eq "another time zone" time_zone "$(unmet)"
audit mysql "$MARIADB_URL"
expect_eq "root has every privilege" "" "$(unmet)"
mariadb_sql 'CREATE TABLE shop.unseen_1 (id int PRIMARY KEY); REVOKE INSERT ON shop.* FROM cdc@localhost'
expect_eq "a listed table that the account does not see" '["SELECT"]' \
  "$(route-audit <(pipeline mysql) <(echo shop.unseen_1) -d "$account" --check-server --format json |
    jq -c '[.findings[].details.requirement // empty]')"
for filter in binlog-ignore-db=shop:binlog-ignore-db binlog-do-db=shop_2:binlog-do-db binlog-do-db=shop:; do
  mariadb_stop
  mariadb_launch --log-bin --server-id=1 --binlog-format=ROW "--${filter%:*}" || exit
  audit mysql "$account"
  expect_eq "${filter%:*}" "${filter#*:}" "$(unmet)"
done
mariadb_sql 'REVOKE REPLICATION CLIENT ON *.* FROM cdc@localhost'
audit mysql "$account"
expect_eq "the filters cannot be read without a privilege" "REPLICATION CLIENT, not_checked" "$(unmet)"

refuses "no server to check" "needs -d" <(pipeline mysql) --check-server
finish

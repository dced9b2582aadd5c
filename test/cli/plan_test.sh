#!/bin/bash
# --write-plan, and what a migration's report advises. The scripts themselves are run by
# test/audit/migration/scripts_test.sh.
# shellcheck source=test/lib.sh
source test/lib.sh
# shellcheck source=test/mariadb.sh
source test/mariadb.sh

sample=("$PWD/docs/examples/pipeline.yaml" "$PWD/docs/examples/tables.txt")
shards=("$PWD/docs/examples/shards.yaml" "$PWD/docs/examples/shards.sql")
cd "$SCRATCH" || exit
files() { (cd "$1" && find . -type f -printf '%P\n' | LC_ALL=C sort | xargs); }
# "source sink" for each table that the pipeline reads.
sent() { route-audit "$@" --format json | jq -r '.tables[] | select(.sink_table) | "\(.source_table) \(.sink_table)"' | sort; }

expect_status "the sample's upgrade is written" 1 route-audit "${sample[@]}" --from 3.6 --write-plan up
expect_contains "beside the usual output" '# Migration report' "$OUTPUT"
expect_eq "the files" 'README.md apply.sql check.sql load.yaml retire.sql undo.sql' "$(files up)"
expect_eq "only load.yaml has the password, and is private" '600 up/load.yaml' \
  "$(grep -rl not-a-real-password up | xargs stat -c '%a %n')"
expect_eq "the load job reads the sources of the loaded sinks, and no other" \
  "$(sent "${sample[@]}" | grep -E ' ods.(orders|lead|customer)$')" \
  "$(sent up/load.yaml "${sample[1]}" | sed -E 's/route_load_[0-9]+_//')"
expect_status "a folder in use is refused" 2 route-audit "${sample[@]}" --from 3.6 --write-plan up
expect_contains "with the cause" 'not a new or empty folder' "$OUTPUT"
expect_status "so is a file" 2 route-audit "${sample[@]}" --from 3.6 --write-plan up/README.md
expect_status "a plan needs a migration" 2 route-audit "${sample[@]}" --write-plan none
expect_status "and is no rewrite" 2 route-audit "${sample[@]}" --from 3.6 --rewrite keep --write-plan none
check "nothing was written then" test ! -e none

printf 'db.%s\n' a b >ab.txt
printf 'route:\n  - {source-table: db.a, sink-table: o.a}\n' >old.yaml
sed 's/o\.a/o.b/' old.yaml >renamed.yaml
mkdir empty
route-audit renamed.yaml ab.txt --old old.yaml --write-plan empty &>/dev/null
expect_eq "a rename needs no load" 'README.md apply.sql undo.sql' "$(files empty)"
route-audit old.yaml ab.txt --from 3.6 --write-plan calm &>/dev/null
expect_eq "nothing moves" 'README.md' "$(files calm)"

# load NAME PIPELINE-TEXT [OPTION...]: db.a and db.b are merged into o.m, from o.a and db.b.
load() {
  printf '%s\n' "$2" >"$1.yaml"
  sed 's/db.\[ab\]/db.a/; s/o\.m/o.a/g' "$1.yaml" >"$1-old.yaml"
  OUTPUT=$(route-audit "$1.yaml" ab.txt --old "$1-old.yaml" --write-plan "$1" "${@:3}" 2>&1 >/dev/null)
}
merged=$'db.a o.route_load_1_m\ndb.b o.route_load_1_m'
rule='{source-table: "db.[ab]", sink-table: o.m}'
while IFS='|' read -r name text; do
  load "$name" "$(printf '%b' "${text//RULE/$rule}")"
  expect_eq "a load job from $name" "$merged" "$(sent "$name/load.yaml" ab.txt 2>&1)"
done <<'CASES'
rules|- RULE
fragment|route: [RULE]
flow|{source: {type: mysql, tables: "db.\\\\w+"}, route: [RULE], pipeline: {name: x}}
crlf|source:\r\n  type: mysql\r\n  tables: >\r\n    db.a,db.b\r\nroute:\r\n- RULE\r\npipeline:\r\n  name: x\r
twice|route: []\nsource:\n  type: mysql\n  scan.startup.mode: latest-offset\n  tables: db.a,db.b\nroute: [RULE]
configmap|apiVersion: v1\nkind: ConfigMap\ndata:\n  job.yaml: |\n    source:\n      type: mysql\n      tables: db.a,db.b\n    sink: {type: doris}\n    route:\n      - RULE
CASES

# shellcheck disable=SC2016 # These are the pipeline's variables.
paimon='source:
  type: postgres  # the shop
  password: ${PASSWORD}
  slot.name: shop
  tables: shop.db.\.*
sink:
  type: paimon
  partition.key: ${KEYS}
route: ['$rule']'
load unknown "$paimon"
expect_contains "an option that must be restated must be known" '"partition.key" is not known' "$OUTPUT"
check "or nothing is written" test ! -e unknown
load paimon "$paimon" --var 'KEYS=o.x:a;o.m:day' --var PASSWORD=secret
# shellcheck disable=SC2016
for line in 'type: postgres  # the shop' 'password: ${PASSWORD}' 'slot.name: route_load_' \
  'partition.key: o.route_load_1_m:day' 'scan.startup.mode: snapshot'; do
  expect_contains "the load job has $line" "$line" "$(<paimon/load.yaml)"
done
expect_contains "a stopped slot holds WAL" pg_replication_slots "$(<paimon/README.md)"
expect_contains "and does not go back" 'do not restore the savepoint' "$(<paimon/README.md)"
expect_contains "a binlog expires" binlog_expire_logs_seconds "$(<up/README.md)"

load filtered "source: {type: postgres, slot.name: shop, debezium.slot.name: shop, tables: shop.db.\\w+,
  debezium.publication.autocreate.mode: filtered}
route: [$rule]"
expect_eq "the load job leaves the job's slot and publication alone" 'debezium.publication.name debezium.slot.name slot.name' \
  "$(grep -oP '[\w.]+(?=: .?route_load_)' filtered/load.yaml | sort | xargs)"

# steps OLD-SINK-OPTIONS NEW-SINK-OPTIONS: for db.a to o.a, with db.b left as it is.
steps() {
  printf 'sink: {%s}\n' "$1" | cat - old.yaml >before.yaml
  printf 'sink: {%s}\n' "$2" | cat - old.yaml >after.yaml
  route-audit after.yaml ab.txt --old before.yaml --format json | jq -r '[.steps[] | "\(.action) \(.new_sink)"] | join(", ")'
}
auto=table.create.auto-partition.properties
expect_eq "other partitions are a reload" 'reload o.a' \
  "$(steps 'type: paimon, partition.key: "o.a:day"' 'type: paimon, partition.key: "o.a:region"')"
expect_eq "but not those of another table" '' \
  "$(steps 'type: paimon, partition.key: "o.a:day"' 'type: paimon, partition.key: "o.x:day;o.a:day"')"
expect_eq "nor an option that the sink lacks" '' "$(steps 'type: starrocks, partition.key: "o.a:day"' 'type: starrocks')"
expect_eq "nor a variable" '' "$(steps 'type: paimon, partition.key: "o.a:day"' "type: paimon, partition.key: '\${KEYS}'")"
by_day=$'}\ntransform:\n- {source-table: db.a, projection: "*", partition-keys: day'
expect_eq "nor the same columns from a transform" '' "$(steps 'type: paimon, partition.key: "o.a:day"' "type: paimon$by_day")"
expect_eq "an option goes before a transform" 'reload o.a' \
  "$(steps "type: paimon$by_day" "type: paimon, partition.key: 'o.a:region'$by_day")"
expect_eq "in Doris too" 'reload db.b' \
  "$(steps 'type: doris' "type: doris, $auto.default-partition-key: day, $auto.exclude: o.a")"

printf 'route: [{source-table: db.a, sink-table: o.m}, {source-table: db.b, sink-table: o.b}]\n' >apart.yaml
route-audit fragment.yaml ab.txt --old apart.yaml --write-plan first &>/dev/null
echo 'transform: [{source-table: db.a, filter: id > 1}]' | cat fragment.yaml - >second.yaml
route-audit second.yaml ab.txt --old fragment.yaml --write-plan second &>/dev/null
expect_eq "two plans set one sink aside under two names" 2 \
  "$(grep -oh 'route_replaced_\w*' {first,second}/{undo,retire}.sql | sort -u | wc -l)"
for side in apart fragment; do
  echo 'transform: [{source-table: db.a, converter-after-transform: SOFT_DELETE}]' | cat $side.yaml - >soft-$side.yaml
done
route-audit soft-fragment.yaml ab.txt --old soft-apart.yaml --write-plan soft &>/dev/null
# shellcheck disable=SC2016 # The backticks are Markdown's.
expect_contains "rows that no load brings back are named" 'only in the old table of `o.m`' "$(<soft/README.md)"
expect_eq "and only the other table is dropped" route_retired "$(grep -oP '^DROP.*\Kroute_[a-z]+' soft/retire.sql)"
printf 'source: {tables: db.a}\n' | cat - old.yaml >fewer.yaml
route-audit fewer.yaml ab.txt --old fragment.yaml --write-plan fewer &>/dev/null
expect_eq "nor is a shared sink that one table leaves with the job" 'README.md apply.sql check.sql load.yaml undo.sql' "$(files fewer)"

# moved OLD-SOURCE-OPTIONS NEW-SOURCE-OPTIONS: the warnings, and whether the runbook offers a restore.
echo 'CREATE TABLE public.a (id int PRIMARY KEY, total numeric(9, 2)); ALTER TABLE a REPLICA IDENTITY FULL;' >a.sql
moved() {
  local both=(after.yaml a.sql --old before.yaml)
  echo "{source: {type: postgres, $1}, route: [{source-table: public.a, sink-table: o.a}]}" >before.yaml
  echo "{source: {type: postgres, $2}, route: [{source-table: public.a, sink-table: o.a}]}" >after.yaml
  echo "$(route-audit "${both[@]}" --format csv | grep -oP '^warning,\K\w+')" \
    "$(route-audit "${both[@]}" --format runbook | grep -c 'NEW_PIPELINE" --from-savepoint')"
}
expect_eq "another slot allows no restore" 'source_changes 0' "$(moved 'slot.name: a' 'slot.name: a, debezium.slot.name: b')"
expect_eq "it is the one in force that counts" ' 1' "$(moved 'slot.name: a' 'slot.name: b, debezium.slot.name: a')"
expect_eq "nor does another database" 'source_changes 0' "$(moved 'tables: x.public.a' 'tables: y.public.a')"
expect_eq "another address may be the same server" 'source_changes 1' "$(moved 'hostname: x' 'hostname: y')"
expect_eq "other types are a reload" 'transform_changes 0' "$(moved 'hostname: x' 'hostname: x, debezium.decimal.handling.mode: string')"
expect_eq "an option that changes no column is none" ' 1' "$(moved 'hostname: x' 'hostname: x, debezium.binary.handling.mode: hex')"
sed -i 's/}$/, transform: [{source-table: public.a, projection: nosuch}]}/' after.yaml
expect_contains "errors come before the steps" '**Advice:** Mend the errors' "$(route-audit after.yaml a.sql --old before.yaml)"

cp "${shards[0]}" cured.yaml
route-audit cured.yaml "${shards[1]}" --fix --unsafe-fixes &>/dev/null
route-audit cured.yaml "${shards[1]}" --old "${shards[0]}" --write-plan cure --format json >cure.json 2>/dev/null
expect_eq "the cure for keys is a reload" 'reload ods.orders ods.orders false' \
  "$(jq -r '.steps[] | "\(.action) \(.old_sink) \(.new_sink) \(.savepoint_ok)"' cure.json)"
expect_contains "into a table with the new key" 'src_table' "$(<cure/load.yaml)"

report=$(route-audit "${sample[@]}" --from 3.5 --version 3.6)
expect_contains "a fault of the new version is not carried out" '**Advice:** Do not move the data' "$(sed -n 5p <<<"$report")"
cp "${sample[0]}" kept.yaml
# shellcheck disable=SC2016 # The backticks are Markdown's.
NEW_PIPELINE=kept.yaml TABLES=${sample[1]} bash -c "$(sed -n '5s/.*`\(route-audit [^`]*\)`.*/\1/p' <<<"$report")" 2>/dev/null
expect_eq "the command that it gives leaves no move" 0 \
  "$(route-audit kept.yaml "${sample[1]}" --old "${sample[0]}" --from 3.5 --version 3.6 --format json | jq .counts.moves)"

sed 's/db.a/"db.a|b"/' old.yaml >either.yaml
expect_contains "nor is another reading of the rules" '**Advice:** Do not move the data, unless' \
  "$(route-audit either.yaml ab.txt --from 3.5 --version 3.7)"

printf 'db.%s\n' t_10 x1 >mixed.txt
leaky='{source-table: "db.t_([1-9]|10)", sink-table: o.t}'
echo "route: [$leaky, {source-table: db.x1, sink-table: o.x_1}]" >for-3.5.yaml
echo "route: [$leaky, {source-table: 'db.x(\\d)', sink-table: o.x_\$1}]" >for-3.6.yaml
expect_contains "no rewrite is advised that would spoil a rule written for the new version" 'No rewrite was found' \
  "$(route-audit for-3.6.yaml mixed.txt --old for-3.5.yaml --from 3.5 --version 3.6)"

printf 'jobs:\n' >jobs.yaml
for job in db dc; do
  echo "{source: {tables: '$job.\\w+'}, route: [{source-table: '$job.t_([1-9]|10)', sink-table: o.t}]}" >$job.yaml
  printf '%s\n' $job.t_{1,10} >$job.txt
  echo "- {name: $job, pipeline: $job.yaml, tables: $job.txt}" >>jobs.yaml
done
# shellcheck disable=SC2016 # The backticks are Markdown's.
expect_contains "an old sink that jobs share is named" 'writes them or did: `o.t0`' \
  "$(route-audit --estate jobs.yaml --from 3.6 --version 3.7 --format runbook)"

# 1,008 tables in twelve families, each of which 3.6 scatters over ten sinks.
estate() {
  local family
  echo 'route:' >leak.yaml
  for family in {a..l}; do
    printf '  - {source-table: "db.%s_([1-9]|[1-9][0-9]+)", sink-table: o.%s}\n' "$family" "$family" >>leak.yaml
    seq -f "db.${family}_%g" "$1"
  done >leak.txt
  rm -rf big
  route-audit leak.yaml leak.txt --from 3.5 --version 3.6 --write-plan big --format runbook 2>/dev/null
}
runbook=$(estate 84)
expect_contains "another version moves nothing" 'On 3.7 in place of 3.6' "$runbook"
check "the runbook of 1,008 tables is short" test "$(wc -l <<<"$runbook")" -le 200
expect_eq "and that of ten times as many no longer" "$(wc -l <<<"$runbook")" "$(estate 840 | wc -l)"
expect_eq "one job fills all spare tables" 'big/load.yaml' "$(echo big/load*)"
expect_eq "with the right tables" "$(sent leak.yaml leak.txt --version 3.6)" \
  "$(sent big/load.yaml leak.txt --version 3.6 | sed -E 's/route_load_[0-9]+_//')"

sql 'CREATE SCHEMA db; CREATE TABLE db.a AS SELECT generate_series(1, 1000) AS id;
  CREATE TABLE db.b AS SELECT generate_series(1, 234) AS id; CREATE TABLE db.c AS SELECT 1; ANALYZE'
size="2 source tables: about 1,234 rows, $(sql "SELECT (pg_table_size('db.a') + pg_table_size('db.b')) / 1024") kB"
expect_contains "-d gives the size" "$size" "$(route-audit fragment.yaml --old fragment-old.yaml -d "$PGDATABASE")"
expect_contains "and so does this database" "$size" "$(sql "SELECT route_migration_runbook(route_from_yaml(:'old'), route_from_yaml(:'new'))" \
  -v old="$(<fragment-old.yaml)" -v new="$(<fragment.yaml)")"
mariadb_start || exit
mariadb_sql 'CREATE SCHEMA db; USE db; CREATE TABLE a AS SELECT * FROM seq_1_to_100; CREATE TABLE b AS SELECT 1; ANALYZE TABLE a, b' >/dev/null
expect_contains "and MariaDB" 'about 101 rows, 32 kB' "$(route-audit flow.yaml --old flow-old.yaml -d "$MARIADB_URL")"

finish

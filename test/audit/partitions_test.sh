#!/bin/bash
# Partitions and copies among shards: the audit, the guard, --suggest and --check-keys agree on them.
# shellcheck source=test/lib.sh
source test/lib.sh

sql "CREATE TABLE events (id bigint GENERATED ALWAYS AS IDENTITY, at int, PRIMARY KEY (id, at)) PARTITION BY LIST (at);
     CREATE TABLE events_2024_01 PARTITION OF events FOR VALUES IN (1);
     CREATE TABLE events_2024_02 PARTITION OF events FOR VALUES IN (2);
     CREATE TABLE events_2024_03 PARTITION OF events FOR VALUES IN (3);
     CREATE TABLE lines_1 (id int PRIMARY KEY); CREATE TABLE lines_2 (id int PRIMARY KEY)" || exit
cd "$SCRATCH" || exit
cat >pipeline.yaml <<YAML
# flink-cdc: 3.7
source: {type: postgres, hostname: h, username: u, password: p, slot.name: s, tables: '$PGDATABASE.public.\\.*',
  scan.startup.mode: snapshot}
sink: {type: values}
route:
  - {source-table: 'public.events_\\.*', sink-table: ods.events}
  - {source-table: 'public.lines_\\d+', sink-table: ods.lines}
YAML
audit() { route-audit pipeline.yaml -d "$PGDATABASE" --format json "$@"; }
codes() { audit | jq -r '[.findings[] | select(.severity != "info") | .code] | unique | join(" ")'; }
sinks() {
  route-audit --suggest -d "$PGDATABASE" --sink-database ods >rules.yaml
  route-audit rules.yaml -d "$PGDATABASE" --format json |
    jq -r '[.tables[] | select(.source_table | test("public")) | .sink_table] | group_by(.) | map("\(.[0])=\(length)") | join(" ")'
}

expect_eq "empty tables show nothing of their keys" 'partly checked' "$(audit --check-keys | jq -r .verdict)"
sql 'INSERT INTO lines_1 VALUES (1); INSERT INTO lines_2 VALUES (2)'
expect_eq "rows do" clean "$(audit --check-keys | jq -r .verdict)"
verdict_on() { audit --change <(echo "$1") | jq -r .verdict; }
expect_eq "a doubt about another sink's key is none about a change" clean "$(verdict_on 'CREATE INDEX ON events (at);')"
expect_eq "one about its own is" 'partly checked' "$(verdict_on 'CREATE TABLE lines_3 (id int PRIMARY KEY);')"

sql "SELECT route_guard('ods', route_from_yaml(:'yaml'), 'refuse')" -v yaml="$(<pipeline.yaml)" >/dev/null
check "the guard takes a default partition" sql 'CREATE TABLE events_default PARTITION OF events DEFAULT'
expect_eq "and so does the audit" '' "$(codes)"
expect_eq "the suggested rules merge it" 'ods.events=4 ods.lines=2' "$(sinks)"
expect_contains "a dated copy is no shard" mixed_merge "$(sql 'CREATE TABLE lines_20250301 (id int PRIMARY KEY)' 2>&1)"
sql "UPDATE route_router.pipelines SET ignored_codes = '{mixed_merge}'; CREATE TABLE lines_20250301 (id int PRIMARY KEY)"
expect_eq "and is not merged" 'ods.events=4 ods.lines=2 ods.lines_20250301=1' "$(sinks)"
expect_contains "which a comment says" '# Not merged, as a date' "$(<rules.yaml)"
check "a detached partition generates no keys" sql 'ALTER TABLE events DETACH PARTITION events_2024_01'
expect_contains "but a sequence of its own does" key_collision \
  "$(sql 'ALTER TABLE events_2024_01 ALTER id ADD GENERATED ALWAYS AS IDENTITY' 2>&1)"

sql "DELETE FROM route_router.pipelines; DROP TABLE events, events_2024_01, lines_1, lines_2, lines_20250301;
     CREATE TABLE orders (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE old (LIKE orders INCLUDING ALL) PARTITION BY LIST (id);
     CREATE TABLE orders_1 PARTITION OF orders FOR VALUES IN (1); CREATE TABLE orders_2 PARTITION OF old FOR VALUES IN (2);
     CREATE TABLE far PARTITION OF orders FOR VALUES IN (3, 4) PARTITION BY LIST (id); CREATE TABLE asia PARTITION OF far FOR VALUES IN (3)"
expect_eq "a partition goes by its real parent" 'ods.old=1 ods.orders=2' "$(sinks)"
sed -i '/^route:/q' pipeline.yaml
echo "  - {source-table: 'public.(?!orders_2$)\.*', sink-table: ods.orders}" >>pipeline.yaml
sql "SELECT route_guard('ods', route_from_yaml(:'yaml'), 'refuse')" -v yaml="$(<pipeline.yaml)" >/dev/null
check "for the guard too" sql 'CREATE TABLE africa PARTITION OF far FOR VALUES IN (4)'
expect_contains "which refuses one of another parent" mixed_merge "$(sql 'CREATE TABLE orders_5 PARTITION OF old FOR VALUES IN (5)' 2>&1)"
finish

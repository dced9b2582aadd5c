#!/bin/bash
# Carries out runbooks on real PostgreSQL tables, as an operator would, and undoes them. In place of
# a Flink job, the load's YAML is routed and the rows are copied. SEED and PLANS set the random ones.
# shellcheck source=test/lib.sh
source test/lib.sh

check "the operator loads" psql -Xq -v ON_ERROR_STOP=1 -f test/audit/migration/operator.sql

# rehearse NAME STEPS OLD-SINKS NEW-SINKS [TEXT]: the sinks are arrays, for the tables in their order.
rehearse() {
  expect_eq "$1" "$2" "$(sql "SELECT rehearse(rules_to(ARRAY[$3]), rules_to(ARRAY[$4]), '{}', '${5:-runbook}')" 2>&1)"
}
rehearse "a merge" 'merge rename retire' "'o.a', 'o.b', 'o.c', 'o.d'" "'o.a', 'o.a', 'o.a', 'o.d'"
rehearse "a split" 'split rebuild rename retire' "'o.a', 'o.a', 'o.a', 'o.d'" "'o.a', 'o.b', 'o.b', 'o.d'"
rehearse "a cycle" 'rename' "'o.a', 'o.b', 'o.c', 'o.d'" "'o.b', 'o.c', 'o.a', 'o.d'"
rehearse "an exchange between schemas" 'reload reload rename retire' "'o.a', 'p.a', 'o.c', 'o.d'" "'p.a', 'o.a', 'o.c', 'o.d'"

odd=("'o.say \"hi\" \`\`\`'" "'o.x\"; DROP SCHEMA p; --'" "U&'o.订单\\00A0\\200B'" "U&'o.it''s\\000D\\000Aa\\202E'")
for text in runbook report; do
  rehearse "hostile names in a cycle, from the $text" 'rename' \
    "${odd[0]}, ${odd[1]}, ${odd[2]}, ${odd[3]}" "${odd[1]}, ${odd[2]}, ${odd[3]}, ${odd[0]}" $text
  rehearse "hostile names in a merge and a split, from the $text" 'merge split rebuild rename retire' \
    "${odd[0]}, ${odd[1]}, ${odd[2]}, ${odd[2]}" "${odd[1]}, ${odd[1]}, ${odd[2]}, ${odd[3]}" $text
done

expect_eq "random runbooks end with the right rows, and are undone" \
  'create merge rebuild reload rename retire split' "$(sql "
  SET jit = off; SET synchronous_commit = off;
  CREATE TABLE taken (title text);
  DO 'BEGIN PERFORM setseed(${SEED:-0.14}); FOR i IN 1..${PLANS:-60} LOOP
    INSERT INTO taken SELECT string_to_table(rehearse(random_rules(), random_rules(),
      CASE WHEN random() < 0.4 THEN ARRAY[random_name()] ELSE ''{}'' END, ''runbook''), '' '');
    COMMIT;
  END LOOP; END';
  SELECT string_agg(DISTINCT title, ' ') FROM taken" 2>&1)"

sql "SELECT format('CREATE VIEW src.%I AS SELECT 1', 'é' || generate_series(1, 1200)) \\gexec"
printf 'src.é%s\n' {1..1200} >"$SCRATCH/many.txt"
route-audit <(echo '- {source-table: src.\.+, sink-table: o.t}') "$SCRATCH/many.txt" --old <(echo 'route: []') \
  --write-plan "$SCRATCH/many" &>/dev/null
expect_eq "the count of 1,200 sources with odd names runs" 'o.t|1200' \
  "$(sql "$(sed '/^-- In the sink/,$d' "$SCRATCH/many/check.sql")" 2>&1)"

pipeline=docs/examples/pipeline.yaml
tables=docs/examples/tables.txt
printf '%s\n' ods.orders ods.orders0 ods.entry_1_v0 >"$SCRATCH/existing.txt"
route-audit $pipeline $tables --from 3.6 --existing "$SCRATCH/existing.txt" --format runbook >"$SCRATCH/runbook.md"
expect_eq "SQL gives the command's runbook" "$(<"$SCRATCH/runbook.md")" "$(sql "
  \\set pipeline \`cat $pipeline\`
  \\set tables \`cat $tables\`
  SELECT route_migration_runbook(route_inventory(:'tables'), rules, rules, '3.6',
    existing_sinks => '{ods.orders,ods.orders0,ods.entry_1_v0}', existing_is_complete => true)
  FROM route_from_yaml(:'pipeline') AS rules" 2>&1)"
expect_eq "the merges into one sink are one load" 1 "$(grep -c '^| .ods\.orders. | merge' "$SCRATCH/runbook.md")"
expect_contains "only the listed table is renamed" '1 sink is renamed' "$(<"$SCRATCH/runbook.md")"

expect_status "bare names of several databases are refused" 2 \
  route-audit $pipeline $tables --from 3.6 --existing <(echo orders)
expect_contains "with the cause" 'without a database' "$OUTPUT"
expect_status "a runbook needs a migration" 2 route-audit $pipeline $tables --format runbook

finish

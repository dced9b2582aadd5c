#!/bin/bash
# Carries out the files of --write-plan on tables with rows, with every accident: too early, twice,
# and cut after each statement. In place of a Flink job, load.yaml is routed and the rows are
# copied. MariaDB stands for OceanBase, and for Doris, whose renames it also understands. SEED and
# PLANS set the random migrations.
# shellcheck source=test/lib.sh
source test/lib.sh
# shellcheck source=test/mariadb.sh
source test/mariadb.sh

mariadb_start || exit
RANDOM=${SEED:-23}
plan=$SCRATCH/plan
printf 'src.t%s\n' 1 2 3 4 >"$SCRATCH/tables.txt"

# run [force]: statements from standard input. With force, the client goes on after an error.
run() {
  if [[ $dialect == postgres ]]; then
    PGOPTIONS='-c synchronous_commit=off -c client_min_messages=warning' psql -XAtq -F $'\t' -v ON_ERROR_STOP=$(($# == 0))
  else
    sed 's/ DISTRIBUTED BY .*;/;/' | as_mariadb_root mariadb --batch --skip-column-names ${1:+--force} o
  fi
}

# script NAME [force]. It may fail, and a file that has nothing to do is not there.
script() { [[ ! -f $plan/$1.sql ]] || run "${@:2}" <"$plan/$1.sql" &>/dev/null; }
statements() { if [[ -f $plan/$1.sql ]]; then grep -c ';$' "$plan/$1.sql"; else echo 0; fi; }
first_statements() { awk -v n="$2" 'seen < n { print } /;$/ { seen++ }' "$plan/$1.sql"; }
later_statements() { awk -v n="$2" 'seen >= n { print } /;$/ { seen++ }' "$plan/$1.sql"; }

# "o.a=11,21,22" for each table of the sink that has rows.
state() {
  local tables="FROM information_schema.tables WHERE table_schema IN ('o', 'p') AND table_name NOT LIKE 'route\\_plan\\_%'"
  if [[ $dialect == postgres ]]; then
    run <<<"SELECT format('SELECT %L || string_agg(id::text, '','' ORDER BY id) FROM %I.%I',
      table_schema || '.' || table_name || '=', table_schema, table_name) $tables \\gexec"
  else
    run <<<"SELECT GROUP_CONCAT('SELECT CONCAT(''', table_schema, '.', table_name, '='', GROUP_CONCAT(id ORDER BY id)) FROM ',
      table_schema, '.', table_name SEPARATOR ' UNION ALL ') INTO @all $tables; EXECUTE IMMEDIATE @all"
  fi | grep '=' | sort
}
rows_of() { cut -d= -f2 <<<"$1" | tr , '\n' | sort -u; }

# The statements with which a job's snapshot would fill its sinks.
snapshot() {
  [[ -f $1 ]] || return 0
  route-audit "$1" "$SCRATCH/tables.txt" --format json | jq -r '[.tables[] | select(.sink_table)
    | "CREATE TABLE IF NOT EXISTS \(.sink_table) (id int); INSERT INTO \(.sink_table) SELECT * FROM \(.source_table);"] | unique[]'
}

# reset STATEMENTS...: an empty sink, and then those.
reset() {
  local cascade='' use='USE o;'
  [[ $dialect != postgres ]] || cascade=CASCADE use=
  run <<<"DROP SCHEMA o $cascade; DROP SCHEMA p $cascade; CREATE SCHEMA o; CREATE SCHEMA p; $use $*" >/dev/null
}

# pipeline "1>o.a 2>o.b"
pipeline() {
  local rule
  [[ $dialect == postgres ]] || printf 'source: {type: mysql, tables: src.t\\d}\nsink: {type: %s}\n' "$dialect"
  echo 'route:'
  for rule in $1; do printf '  - {source-table: src.t%s, sink-table: %s}\n' "${rule%>*}" "${rule#*>}"; done
}

must() { [[ $2 == "$3" ]] || printf '%s:\n%s\nin place of\n%s\n' "$1" "$3" "$2"; }

# What must not happen, for the script NAME from the state FROM, which START makes, to the state TO.
interrupt() {
  local name=$1 start=$2 from=$3 to=$4 cut half
  for ((cut = 1; cut < $(statements "$name"); cut++)); do
    reset "$start"
    first_statements "$name" $cut | run >/dev/null
    half=$(state)
    script "$name"
    if [[ $dialect != doris ]]; then
      must "$name cut at $cut" "$from" "$half"
      must "$name cut at $cut, and repeated" "$to" "$(state)"
    elif [[ $(state) != "$to" ]]; then
      [[ $name != apply ]] || script undo
      must "$name cut at $cut, repeated and undone" "$half" "$(state)"
      later_statements "$name" $cut | run >/dev/null
      must "$name cut at $cut, and ended by hand" "$to" "$(state)"
    fi
    [[ $dialect == doris ]] || continue
    reset "$start"
    first_statements "$name" $cut | run >/dev/null
    script retire
    must "$name cut at $cut, and retire" "$(rows_of "$from")" "$(rows_of "$(state)")"
  done
}

# Prints what went wrong.
rehearse() {
  local old load wanted before loaded applied how name
  pipeline "$1" >"$SCRATCH/old.yaml"
  pipeline "$2" >"$SCRATCH/new.yaml"
  rm -rf "$plan"
  route-audit "$SCRATCH/new.yaml" "$SCRATCH/tables.txt" --old "$SCRATCH/old.yaml" --write-plan "$plan" &>/dev/null
  [[ -f $plan/README.md ]] || echo 'there is no plan'
  grep -il drop "$plan"/{apply,undo,check}.sql 2>/dev/null
  old=$(snapshot "$SCRATCH/old.yaml") load=$(snapshot "$plan/load.yaml")
  reset "$(snapshot "$SCRATCH/new.yaml")"
  wanted=$(state)

  # Only an atomic script withstands a client that goes on.
  local ways=('' force)
  [[ $dialect != doris ]] || ways=('')
  reset "$old"
  before=$(state)
  for how in "${ways[@]}"; do
    for name in undo retire ${load:+apply}; do script "$name" ${how:+"$how"}; done
    must "too early $how" "$before" "$(state)"
  done
  if [[ -n $load && -f $plan/retire.sql ]]; then
    run <<<"${load//INSERT INTO/-- }"
    for name in apply retire; do script "$name"; done
    must 'with empty spare tables' "$(rows_of "$before")" "$(rows_of "$(state)")"
    reset "$old"
  fi
  run <<<"$load"
  loaded=$(state)
  [[ -z $load ]] || must 'the counts' '' "$(run <"$plan/check.sql" 2>&1 | sort | uniq -u)"
  for how in "${ways[@]}"; do
    for name in undo retire; do script "$name" ${how:+"$how"}; done
    must "before apply $how" "$loaded" "$(state)"
    script apply ${how:+"$how"}
    applied=$(state)
    must "apply $how" "$wanted" "$(grep -v '\.route_' <<<"$applied")"
    script apply ${how:+"$how"}
    must "apply twice $how" "$applied" "$(state)"
    for name in undo undo; do script "$name" ${how:+"$how"}; done
    must "undo twice $how" "$loaded" "$(state)"
  done

  interrupt apply "$old $load" "$loaded" "$applied"
  [[ ! -f $plan/apply.sql ]] || interrupt undo "$old $load $(<"$plan/apply.sql")" "$applied" "$loaded"
  reset "$old $load"
  script apply
  [[ -f $plan/retire.sql ]] || return 0
  first_statements retire $(($(statements retire) - 1)) | run >/dev/null
  for name in retire retire undo apply; do
    script "$name"
    must "$name, once retired" "$wanted" "$(state)"
  done
}

# Few names, so that chains, cycles and clashes are common. Sets $rules.
random_rules() {
  local names=(o.a o.b o.c o.d o.e p.a) table
  [[ $dialect != doris ]] || unset 'names[5]'
  rules=
  for table in 1 2 3 4 $((RANDOM % 4 + 1)); do rules+=" $table>${names[RANDOM % ${#names[@]}]}"; done
  ((RANDOM % 3 == 0)) || rules=${rules% *}
}

mariadb_sql 'CREATE SCHEMA o; CREATE SCHEMA p'
sql 'CREATE SCHEMA o; CREATE SCHEMA p'
for dialect in postgres oceanbase doris; do
  [[ $dialect == doris ]] || run <<<'CREATE SCHEMA src; CREATE TABLE src.t1 AS SELECT 11 AS id;
    CREATE TABLE src.t2 AS SELECT 21 AS id UNION SELECT 22; CREATE TABLE src.t3 AS SELECT 31 AS id;
    CREATE TABLE src.t4 AS SELECT 41 AS id UNION SELECT 42 UNION SELECT 43;'
  migrations=(
    '1>o.a 2>o.b 3>o.c 4>o.d|1>o.b 2>o.c 3>o.a 4>o.d'
    '1>o.a 2>o.b 3>o.c 4>o.d|1>o.b 2>o.a 3>o.c 4>o.c'
    '1>o.a 2>o.b 3>o.c 4>o.d|1>o.e 2>o.b 2>o.a 3>o.c 4>o.d'
    '1>o.a 2>o.a 3>o.a 4>o.d|1>o.a 2>o.b 3>o.b 4>o.d')
  for ((i = 0; i < ${PLANS:-4}; i++)); do
    random_rules && migration=$rules && random_rules && migrations+=("$migration|$rules")
  done
  for migration in "${migrations[@]}"; do
    expect_eq "$dialect: $migration" '' "$(rehearse "${migration%|*}" "${migration#*|}" 2>&1)"
  done

  # A table that the plan does not know of has the new name.
  rehearse '1>o.a 2>o.b 3>o.c 4>o.d' '1>o.e 2>o.e 3>o.c 4>o.d' >/dev/null
  reset "$(snapshot "$SCRATCH/old.yaml") CREATE TABLE o.e AS SELECT 99 AS id;"
  for step in '' "$(snapshot "$plan/load.yaml")"; do
    run <<<"$step"
    before=$(state)
    for name in undo apply retire undo; do script "$name"; done
    expect_eq "$dialect: an unknown table stops the scripts" "$before" "$(state)"
  done

  # The load is run once more after the renames.
  reset "$(snapshot "$SCRATCH/old.yaml") $(snapshot "$plan/load.yaml")"
  script apply
  run <<<"$(snapshot "$plan/load.yaml")"
  before=$(state)
  script undo
  expect_eq "$dialect: an undo that cannot end does not begin" "$before" "$(state)"
done

# Hundreds of shards are counted by a pattern, which takes no other table.
for dialect in postgres oceanbase; do
  for shard in {1..300} 01 1_bak; do echo "CREATE TABLE src.s_$shard AS SELECT 1 AS id;"; done | run
  printf 'src.s_%s\n' {1..299} >"$SCRATCH/tables.txt"
  pipeline '1>o.a' | sed 's/src.t\\d/src.s_\\d+/; s/src.t1/src.s_\\d+/' >"$SCRATCH/new.yaml"
  sed 's/o\.a/p.a/' "$SCRATCH/new.yaml" >"$SCRATCH/old.yaml"
  rm -rf "$plan"
  route-audit "$SCRATCH/new.yaml" "$SCRATCH/tables.txt" --old "$SCRATCH/old.yaml" --write-plan "$plan" &>/dev/null
  expect_eq "$dialect: the count of 299 shards" $'o.a\t299' "$(sed '/^-- In the sink/,$d' "$plan/check.sql" | run 2>&1)"
  check "$dialect: it takes a few lines" test "$(wc -l <"$plan/check.sql")" -le 15
done

finish

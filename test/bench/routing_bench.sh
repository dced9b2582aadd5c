#!/bin/bash
# route_resolve over a million ids, as a multiple of a bare scan in the same session.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh

scan='SELECT sum(cardinality(ARRAY[id])) FROM ids'
declare -A ceilings=([1]=1.7 [10]=2.2 [1000]=2.6 [10000]=3.5)

prepare() {
  shape=$1 size=$2
  sql "CALL prepare('$shape', $size); VACUUM ANALYZE ids, pipelines"
  rules="make_rules('$shape', $size)"
}

resolve() { echo "SELECT sum(cardinality(route_resolve(id, $1))) FROM ids"; }

# A fast wrong answer is worth nothing.
check_routed() {
  local -A routed=([names]=$size [none]=0 [miss]=0)
  expect_eq "$shape, $size: the ids are distinct, and routed" "1000000|${routed[$shape]:-1000000}" \
    "$(sql "SELECT count(DISTINCT id), count(*) FILTER (WHERE route_resolve(id, $rules) <> ARRAY[id]) FROM ids")" >/dev/null
}

# Every rule on every id is so slow that it gets a sample, and its time is scaled up.
compare_plain() {
  local sample=$((200000 / size)) base ms
  sql "DROP TABLE IF EXISTS sample, regexes; CREATE TABLE sample AS TABLE ids LIMIT $sample;
       CREATE TABLE regexes AS SELECT regex, $rules -> 'route' -> (rule_no - 1) ->> 'sink-table' AS sink
       FROM route_explain('t', $rules)" 2>/dev/null
  # Rules are the outer loop, so that PostgreSQL's cache of 32 regexes serves.
  read -r base ms < <(best_ms '' "$scan" "SELECT sum((SELECT count(regexp_replace(id, r, s, 'i')) FROM sample WHERE id ~* r))
    FROM (SELECT '^(?:' || regex || ')\$', replace(sink, '\$', '\\') FROM regexes OFFSET 0) rules(r, s)")
  ratio "  in plain SQL" "$(awk "BEGIN { print $ms * 1000000 / $sample }")" "$base"
  sql "SELECT regex || ' ' || sink FROM regexes" >"$SCRATCH/rules"
  sql "TABLE ids LIMIT $((sample * 5))" >"$SCRATCH/ids"
  ms=$(java test/bench/PlainLoop.java "$SCRATCH/rules" "$SCRATCH/ids")
  ratio "  in a java.util.regex loop" "$(awk "BEGIN { print $ms * 200000 / $sample }")" "$base"
}

# The join's key is octet_length, since a join on length costs three scans before anything is routed.
compare_others() {
  local base old leaky join workers parallel
  read -r base old leaky join < <(best_ms '' "$scan" "$(resolve "$rules, version => '3.5'")" \
    "$(resolve "$rules, version => '3.6'")" "$(resolve rules) JOIN pipelines ON n = octet_length(id) % 2")
  ratio "  on 3.5" "$old" "$base"
  ratio "  on 3.6" "$leaky" "$base"
  ratio "  in a join that alternates two rule sets" "$join" "$base" 3.5
  workers="SET max_parallel_workers_per_gather = $(($(nproc) - 1))"
  check "the scan is parallel" grep -q Gather <<<"$(sql "$workers; EXPLAIN $(resolve "$rules")")" >/dev/null
  read -r parallel < <(CLOCK=wall best_ms "$workers" "$(resolve "$rules")")
  ratio "  in a parallel scan on $(nproc) cores" "$parallel" "$base"
}

compare_compiling() {
  local base ms
  read -r base _ ms < <(best_ms '' "$scan" 'SELECT route_cache_reset()' \
    "SELECT route_resolve('a.b', rules) FROM pipelines WHERE n = 0")
  ratio "  compiling alone" "$ms" "$base" 5
  local memory="SELECT substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\s*(\d+)')"
  local -a kb
  mapfile -t kb < <(sql "$memory; SELECT count(route_resolve('a.b', rules)) FROM pipelines WHERE n = 0; $memory;
    $(resolve '(SELECT rules FROM pipelines WHERE n = 0)'); $memory")
  echo "  memory: $(((kb[2] - kb[0]) / 1024)) MB compiled, $(((kb[4] - kb[0]) / 1024)) MB once every rule is hot (at most 50)"
  check "memory" test $((kb[4] - kb[0])) -le 51200 >/dev/null
}

psql -Xq -f test/bench/routing.sql
echo "The rules are for Flink CDC $(sql "SELECT make_rules('literal', 1) ->> 'flink-cdc'"), unless a line names another version."
for shape in ${SHAPES:-literal wildcard names none miss}; do
  for size in ${SIZES:-1 10 1000 10000}; do
    prepare "$shape" "$size"
    check_routed
    read -r base constant toasted < <(best_ms '' "$scan" "$(resolve "$rules")" \
      "$(resolve '(SELECT rules FROM pipelines WHERE n = 0)')")
    ratio "$shape, $size rules (scan: ${base%.*} ms)" "$constant" "$base" "${ceilings[$size]}"
    ratio "  as a TOASTed column, to that" "$toasted" "$constant" 1.2
    [[ $shape == literal || $shape == wildcard ]] || continue
    if ((size == 10 || size == 1000)); then compare_plain; fi
    if ((size == 1000)); then compare_others; fi
    if ((size == 10000)); then compare_compiling; fi
  done
done
for size in 10 100; do
  prepare 'no literal' "$size"
  check_routed
  read -r base ms < <(best_ms '' "$scan" "$(resolve "$rules")")
  ratio "$shape, $size rules" "$ms" "$base" 4
done
finish

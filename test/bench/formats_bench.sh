#!/bin/bash
# The formats that point into the file, and baselines, with a finding for each of a million tables.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh

cd "$SCRATCH" || exit
printf '# flink-cdc: 3.7\n- {source-table: a.b, sink-table: c.d}\n' >rules.yaml
{ echo a.b && seq -f 'shop.t%.0f' "${TABLES:-1000000}" | tr 0-9 a-j; } >tables.txt
read -r report _ < <(measure route-audit rules.yaml tables.txt)
ratio "the Markdown report" "$report" "$report"

# costs CEILING OPTION...
costs() {
  local ms kb
  read -r ms kb < <(RUNS=1 measure route-audit rules.yaml tables.txt "${@:2}" 2>/dev/null)
  ratio "${*:2}" "$ms" "$report" "$1"
  at_most "${*:2}" "$kb" 700
}
costs 3 --format text
costs 3 --format github
costs 3 --format sarif
costs 12 --format gitlab
costs 4 --write-baseline known.txt
costs 4 --baseline known.txt
finish

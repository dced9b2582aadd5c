# shellcheck shell=bash
# What a *_bench.sh script sources. It has all of test/lib.sh, and ends with `finish` too.
#
#   best_ms SETUP QUERY...           prints each query's best time of $RUNS (3), in milliseconds,
#                                    on one line; all run in one session, after SETUP, in turns
#   ratio LABEL MS BASE_MS [CEILING] prints MS as a multiple of BASE_MS; above CEILING it fails
#   measure COMMAND...               prints its best time in milliseconds and its peak memory in kB;
#                                    prints nothing if its status is above 1
#   at_most LABEL KB CEILING_MB      prints the memory; above the ceiling it fails
#
#   read -r scan routed < <(best_ms "SET work_mem = '64MB'" 'SELECT …' 'SELECT …')
#   ratio '10 rules' "$routed" "$scan" 4

# shellcheck source=test/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# A query is one statement, with or without its semicolon.
best_ms() {
  local run query times
  times=$({
    printf '%s;\n' '\o /dev/null'$'\n'"$1"
    for ((run = 0; run < ${RUNS:-3}; run++)); do
      for query in "${@:2}"; do printf '\\timing on\n%s;\n\\timing off\n' "${query%;}"; done
    done
  } | LC_ALL=C psql -XAtq -v ON_ERROR_STOP=1) || return
  LC_ALL=C awk -v queries=$(($# - 1)) '
    /^Time: / { q = n++ % queries; if (!(q in best) || $2 + 0 < best[q]) best[q] = $2 + 0 }
    END { for (q = 0; q < queries; q++) printf "%.3f%s", best[q], q + 1 < queries ? " " : "\n" }
  ' <<<"$times"
}

ratio() {
  if LC_ALL=C awk -v ms="$2" -v base="$3" -v ceiling="${4:-}" 'BEGIN {
    printf "%-52s", ARGV[1]
    if (ms + 0 <= 0 || base + 0 <= 0) { print " not measured"; exit 1 }
    over = ceiling != "" && ms / base > ceiling + 0
    printf " %10.1f ms %8.2fx", ms, ms / base
    print ceiling == "" ? "" : "  at most " ceiling "x" (over ? "  OVER" : "")
    exit over
  }' "$1"; then
    _passed=$((_passed + 1))
  else
    _failed=$((_failed + 1))
  fi
}

at_most() {
  printf '%-52s %10d MB  at most %d MB\n' "$1" $(($2 / 1024)) "$3"
  check "$1" test "$2" -le $(($3 * 1024)) >/dev/null
}

measure() {
  local run start times=()
  for ((run = 0; run < ${RUNS:-3}; run++)); do
    start=${EPOCHREALTIME/[.,]/}
    command time --quiet --format=%M --output="$SCRATCH/peak" "$@" >/dev/null || (($? == 1)) || return
    times+=($((${EPOCHREALTIME/[.,]/} - start)))
  done
  printf '%s\n' "${times[@]}" | sort -n |
    LC_ALL=C awk -v kb="$(<"$SCRATCH/peak")" 'NR == 1 { print $1 / 1000, kb }'
}

# shellcheck shell=bash
# What a *_bench.sh script sources. It has all of test/lib.sh, and ends with `finish` too.
#
#   best_ms SETUP QUERY...           prints each query's best time of $RUNS (3) rounds, in
#                                    milliseconds, on one line; they take turns in one session
#   best_shell_ms LINE...            the same for lines of shell, whose status may be 0 or 1
#   ratio LABEL MS BASE_MS [CEILING] prints MS as a multiple of BASE_MS; above CEILING it fails
#   measure COMMAND...               prints its best time in milliseconds and its peak memory in kB;
#                                    prints nothing if its status is above 1
#   at_most LABEL KB CEILING_MB      prints the memory; above the ceiling it fails
#
#   read -r scan routed < <(best_ms "SET work_mem = '64MB'" 'SELECT …' 'SELECT …')
#   ratio '10 rules' "$routed" "$scan" 4
#
# A time is the CPU time of the backend or the command, which other load changes little. Work that
# waits, or that other processes share, needs CLOCK=wall.
#
# Where both times come from the latest best_ms or best_shell_ms, `ratio` takes the median of the
# rounds' own ratios, since a machine is slow for both sides of a round alike. While over a quarter
# of the rounds are above the ceiling it adds more, up to 15. So SETUP and the work may run again.

# shellcheck source=test/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# Each of the next two prints a line of times for each round.

# A query is one statement, with or without its semicolon.
_sql_rounds() {
  local run query times now="split_part(pg_read_file('/proc/self/schedstat'), ' ', 1)::numeric / 1e6"
  [[ ${CLOCK:-} != wall ]] || now='extract(epoch FROM clock_timestamp()) * 1000'
  times=$({
    printf '%s;\n' '\o /dev/null'$'\n'"$1"
    for ((run = 0; run < ${RUNS:-3}; run++)); do
      for query in "${@:2}"; do
        printf '%s\n' "SELECT $now AS _start \\gset" "${query%;};" \
          "SELECT round($now - :_start, 3) AS _ms \\gset" '\echo :_ms'
      done
    done
  } | psql -XAtq -v ON_ERROR_STOP=1) || return
  xargs -n $(($# - 1)) <<<"$times"
}

_shell_rounds() {
  local run line times=()
  for ((run = 0; run < ${RUNS:-3}; run++)); do
    for line; do times+=("$(_time_ms eval "$line")") || return; done
  done
  xargs -n $# <<<"${times[*]}"
}

_time_ms() {
  local TIMEFORMAT='%3U %3S' seconds
  [[ ${CLOCK:-} != wall ]] || TIMEFORMAT=%3R
  { seconds=$({ time "$@" >/dev/null 2>&3; } 2>&1) || (($? == 1)) || return; } 3>&2
  LC_ALL=C awk '{ print ($1 + $2) * 1000 }' <<<"${seconds//,/.}"
}

# Keeps the rounds, and the command that gives more of them, for `ratio`.
_best_of() {
  : >"$SCRATCH/best"
  echo "CLOCK=${CLOCK:-} RUNS=${RUNS:-3} ${*@Q}" >"$SCRATCH/more_rounds"
  "$@" >"$SCRATCH/rounds" || return
  LC_ALL=C awk '
    { for (i = 1; i <= NF; i++) if (NR == 1 || $i < best[i]) best[i] = $i }
    END { for (i = 1; i in best; i++) printf "%.3f%s", best[i], (i + 1) in best ? " " : "\n" }
  ' "$SCRATCH/rounds" >"$SCRATCH/best"
  cat "$SCRATCH/best"
}

best_ms() { _best_of _sql_rounds "$@"; }
best_shell_ms() { _best_of _shell_rounds "$@"; }

# The ratio of MS to BASE_MS in each round, in ascending order; nothing if they are not from rounds.
_round_ratios() {
  [[ -s $SCRATCH/best ]] || return 0
  LC_ALL=C awk -v ms="$1" -v base="$2" '
    NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
    ms in column && base in column && $column[base] > 0 { print $column[ms] / $column[base] }
  ' "$SCRATCH/best" "$SCRATCH/rounds" | LC_ALL=C sort -g
}

ratio() {
  local ratios
  while ratios=$(_round_ratios "$2" "$3") && [[ -n ${4:-} && -n $ratios ]] &&
    LC_ALL=C awk -v ceiling="$4" '$1 > ceiling { over++ } END { exit !(NR < 15 && over > NR / 4) }' <<<"$ratios"; do
    eval "$(<"$SCRATCH/more_rounds")" >>"$SCRATCH/rounds" || break
  done
  if LC_ALL=C awk -v ms="$2" -v base="$3" -v ceiling="${4:-}" -v ratios="${ratios//$'\n'/ }" 'BEGIN {
    printf "%-52s", ARGV[1]
    if (ms + 0 <= 0 || base + 0 <= 0) { print " not measured"; exit 1 }
    n = split(ratios, sorted)
    times = n ? (sorted[int((n + 1) / 2)] + sorted[int(n / 2) + 1]) / 2 : ms / base
    over = ceiling != "" && times > ceiling + 0
    printf " %10.1f ms %8.2fx", ms, times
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

# Runs up to three times as often while the two best times are more than 5% apart.
measure() {
  local runs=${RUNS:-3} times=()
  while ((${#times[@]} < runs)) || { ((runs > 1 && ${#times[@]} < 3 * runs)) &&
    LC_ALL=C awk "BEGIN { exit ${times[1]} <= 1.05 * ${times[0]} }"; }; do
    times+=("$(_time_ms command time --quiet --format=%M --output="$SCRATCH/peak" "$@")") || return
    mapfile -t times < <(printf '%s\n' "${times[@]}" | LC_ALL=C sort -g)
  done
  echo "${times[0]} $(<"$SCRATCH/peak")"
}

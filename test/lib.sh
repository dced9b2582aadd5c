# shellcheck shell=bash
# What a *_test.sh suite sources. test/run.sh starts a suite in the checkout's top directory, with
# libpq's variables set for a database of its own that has the extension, and with $STAGE_BINDIR
# first on PATH. All of test/stage.sh and test/server.sh is here too, and $SCRATCH exists.
#
#   check NAME COMMAND...                  the command succeeds
#   expect_eq NAME EXPECTED ACTUAL
#   expect_contains NAME PART ACTUAL
#   expect_status NAME STATUS COMMAND...   leaves what the command printed in $OUTPUT
#   pass NAME, fail NAME [DETAIL]
#   not_run WHAT                           says what this machine cannot check, and why
#   sql QUERY [PSQL OPTION...]             prints bare rows; -v name=value gives :'name'
#   has_icu                                the server was built with ICU
#   finish                                 a suite's last line; without it the suite has failed

set -uo pipefail
# shellcheck source=test/stage.sh
source "$(dirname "${BASH_SOURCE[0]}")/stage.sh"

if [[ -z ${STAGE_BINDIR:-} ]]; then
  echo "run this suite with: make test SUITES=$(basename "$0" _test.sh)" >&2
  exit 2
fi
scratch_create || exit

_passed=0
_failed=0

pass() {
  _passed=$((_passed + 1))
  echo "ok: $1"
}

fail() {
  _failed=$((_failed + 1))
  echo "FAILED: $1"
  [[ -z ${2:-} ]] || echo "    ${2//$'\n'/$'\n'    }"
}

not_run() { echo "not run: $1"; }

expect_status() {
  local status=0
  OUTPUT=$("${@:3}" 2>&1) || status=$?
  if ((status == $2)); then pass "$1"; else fail "$1" "exit status $status, not $2"$'\n'"$OUTPUT"; fi
}

check() { expect_status "$1" 0 "${@:2}"; }

expect_eq() {
  if [[ $2 == "$3" ]]; then
    pass "$1"
  else
    fail "$1" "$(diff -u --label expected --label actual <(echo "$2") <(echo "$3") | head -n 60)"
  fi
}

expect_contains() {
  if [[ $3 == *"$2"* ]]; then pass "$1"; else fail "$1" "\"$2\" is not in:"$'\n'"$3"; fi
}

sql() { psql -XAtq -v ON_ERROR_STOP=1 "${@:2}" <<<"$1"; }

# From PostgreSQL 16, one ICU collation is in the catalog even where it cannot be used.
has_icu() { [[ $(sql "SELECT count(*) > 1 FROM pg_collation WHERE collprovider = 'i'") == t ]]; }

finish() {
  local server
  for server in "$SCRATCH"/server.*; do
    if [[ -d $server ]] && OUTPUT=$(server_crashes "$server"); then
      fail "a server crashed" "$OUTPUT"
    fi
  done
  echo "$_passed passed, $_failed failed"
  exit $((_failed > 0))
}

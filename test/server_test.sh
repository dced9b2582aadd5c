#!/bin/bash
# The throwaway server of test/server.sh: private, independent of its caller, and always gone.
# shellcheck source=test/lib.sh
source test/lib.sh

# A script that starts a server, names its directory and process, and then runs its arguments.
cp test/server.sh "$SCRATCH"
cat >"$SCRATCH/user.sh" <<'SCRIPT'
set -euo pipefail
source "${0%/*}/server.sh"
server_start "$1" work_mem=7MB
echo "$SCRATCH $(<"$SERVER/pid")"
eval "$2"
SCRIPT
user=(bash "$SCRATCH/user.sh" "$STAGE_BINDIR")

is_running() { grep -qsE '^State:\s+[^Z[:space:]]' "/proc/$1/status"; }

expect_gone() {
  local directory pid
  read -r directory pid <<<"$OUTPUT"
  if [[ $pid =~ ^[0-9]+$ && ! -e $directory ]] && ! is_running "$pid"; then
    pass "$1"
  else
    fail "$1" "$OUTPUT"
  fi
}

mkdir "$SCRATCH/home" "$SCRATCH/a, b"
printf '%s\n' '\echo read .psqlrc' >"$SCRATCH/home/.psqlrc"
check "starts whatever the caller's settings" \
  env HOME="$SCRATCH/home" TMPDIR="$SCRATCH/a, b" PGHOST="$SCRATCH/none" PGPORT=1 PGUSER=none \
  PGSERVICE=none PGDATA=none PGOPTIONS=--work_mem=1MB PGCLIENTENCODING=LATIN1 "${user[@]}" \
  "psql -At -c 'SHOW listen_addresses' -c 'SHOW work_mem' -c 'SHOW fsync' -c '\\encoding'"
expect_eq "has no TCP port and only its own settings" $'\n7MB\noff\nUTF8' "$(tail -n +2 <<<"$OUTPUT")"
expect_gone "is gone after success"

expect_status "keeps the script's status" 3 "${user[@]}" 'exit 3'
expect_gone "is gone after failure"
expect_status "ends on Ctrl-C" 130 env --default-signal=INT "${user[@]}" 'kill -INT $$'
expect_gone "is gone after Ctrl-C"
expect_status "ends on TERM" 143 "${user[@]}" 'kill -TERM $$'
expect_gone "is gone after TERM"

"${user[@]}" 'kill -KILL $$' >"$SCRATCH/killed" &
wait $! 2>/dev/null
read -r directory pid <"$SCRATCH/killed"
for _ in {1..500}; do
  is_running "$pid" || break
  sleep 0.02
done
rm -rf "$directory"
OUTPUT="$directory $pid"
expect_gone "stops when the script is killed outright"

if ((EUID == 0)); then
  check "runs for an ordinary user" as_server_user "${user[@]}" 'psql -c ""'
  expect_gone "is gone after an ordinary user's run"
fi

server_start "$STAGE_BINDIR"
first=$SERVER
expect_eq "is closed to other users" 0 "$(($(stat -c 0%a "$SCRATCH") & 7))"
sql 'CREATE TABLE t AS SELECT 1 AS n'
server_start "$STAGE_BINDIR"
expect_eq "a second server is another one" "" "$(sql "SELECT to_regclass('t')")"
server_stop "$first"
expect_status "a bad setting fails" 1 server_launch "$first" work_mem=much
expect_contains "a failure shows the server's reason" work_mem "$OUTPUT"
server_launch "$first"
server_use "$first"
expect_eq "a server keeps its data over a restart" 1 "$(sql 'TABLE t')"

finish

# shellcheck shell=bash
# Throwaway PostgreSQL servers, each on a private Unix socket. Source this file.
#
#   server_start BINDIR [NAME=VALUE...]  create, launch and use a server; sets SERVER
#   server_create BINDIR [OPTION...]     initdb, with more options; sets SERVER
#   server_reserve BINDIR                as server_create, but leaves $SERVER/data to the caller
#   server_launch SERVER [NAME=VALUE...] start it with these settings, and wait until it is ready
#   server_use SERVER                    point this shell's libpq programs at it, and nowhere else
#   server_stop SERVER                   shut it down cleanly; server_launch starts it again
#   as_server_user COMMAND...            run a command as the owner of the servers' files
#   scratch_create                       sets SCRATCH, a private directory that is removed on exit
#
# A SERVER is a directory that holds the socket (so it is libpq's "host"), `data` and `log`. The
# superuser is "postgres" and needs no password.
#
# The first call takes over the EXIT, HUP, INT, PIPE and TERM traps, so that nothing outlives the
# script. Make the calls from the script's own shell, not from a subshell or a pipeline.

SCRATCH=
_SERVER_PORT=5432

# PostgreSQL refuses to run as root.
_server_identity=()
if ((EUID == 0)); then
  _server_identity=(--reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi

as_server_user() {
  env -i -C / PATH="$PATH" ${LD_LIBRARY_PATH:+LD_LIBRARY_PATH="$LD_LIBRARY_PATH"} \
    setpriv "${_server_identity[@]}" -- "$@"
}

scratch_create() {
  [[ -z $SCRATCH ]] || return 0
  trap _server_cleanup EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 141' PIPE
  trap 'exit 143' TERM
  # A socket's path has at most 107 bytes, and libpq splits a host at commas.
  local parent=${TMPDIR:-/tmp}
  if [[ ! $parent =~ ^/[a-zA-Z0-9/._-]{1,50}$ ]] || ! as_server_user test -x "$parent"; then
    parent=/tmp
  fi
  SCRATCH=$(mktemp -d "$parent/route_router.XXXXXX") || return
  if ((EUID == 0)); then
    chgrp "$(id -g nobody)" "$SCRATCH" && chmod 710 "$SCRATCH"
  fi
}

server_reserve() {
  scratch_create || return
  if ! as_server_user test -x "$1/postgres"; then
    echo "user $(as_server_user id -un) cannot run the PostgreSQL server \"$1/postgres\"" >&2
    return 1
  fi
  SERVER=$(mktemp -d "$SCRATCH/server.XXXXXX") || return
  printf '%s\n' "$1" >"$SERVER/bindir"
  : >"$SERVER/log"
  ((EUID != 0)) || chown nobody "$SERVER"
}

server_create() {
  server_reserve "$1" || return
  as_server_user "$1/initdb" --pgdata="$SERVER/data" --username=postgres --auth=trust \
    --encoding=UTF8 --no-locale --no-sync "${@:2}" >>"$SERVER/log" 2>&1 ||
    _server_fail "$SERVER" "could not create a temporary PostgreSQL server"
}

server_launch() {
  local server=$1 setting options=() pid
  for setting in listen_addresses= "unix_socket_directories=$server" "port=$_SERVER_PORT" \
    fsync=off synchronous_commit=off full_page_writes=off "${@:2}"; do
    options+=(-c "$setting")
  done
  # In its own session, Ctrl-C does not reach the server; --pdeathsig ends it even if this shell
  # is killed outright.
  env -i -C / PATH="$PATH" ${LD_LIBRARY_PATH:+LD_LIBRARY_PATH="$LD_LIBRARY_PATH"} \
    setsid setpriv "${_server_identity[@]}" --pdeathsig QUIT -- \
    "$(<"$server/bindir")/postgres" -D "$server/data" "${options[@]}" \
    </dev/null >>"$server/log" 2>&1 &
  pid=$!
  echo "$pid" >"$server/pid"
  disown "$pid"
  until grep -qsE '^(ready|standby) *$' "$server/data/postmaster.pid"; do
    if ! kill -0 "$pid" 2>/dev/null; then
      rm "$server/pid"
      _server_fail "$server" "could not start a temporary PostgreSQL server"
      return
    fi
    sleep 0.01
  done
}

server_use() {
  local name
  for name in "${!PG@}"; do
    [[ $name == PG_* ]] || unset "$name"
  done
  export PGHOST=$1 PGPORT=$_SERVER_PORT PGUSER=postgres PGDATABASE=postgres PGCLIENTENCODING=UTF8 \
    PGPASSFILE=$1/no-passwords PGSYSCONFDIR=$1 PSQLRC=$1/no-psqlrc
}

server_start() {
  server_create "$1" && server_launch "$SERVER" "${@:2}" && server_use "$SERVER"
}

server_stop() { _server_end "$1" INT; }

# The signal is repeated because a server that has only just started ignores it.
_server_end() {
  [[ -s $1/pid ]] || return 0
  local pid
  pid=$(<"$1/pid")
  while kill "-$2" "$pid" 2>/dev/null; do sleep 0.02; done
  rm "$1/pid"
}

_server_fail() {
  echo "$2:" >&2
  tail -n 20 "$1/log" >&2
  return 1
}

_server_cleanup() {
  trap '' HUP INT PIPE TERM
  [[ -n $SCRATCH ]] || return 0
  local server
  for server in "$SCRATCH"/server.*; do _server_end "$server" QUIT; done
  rm -rf "$SCRATCH"
}

# shellcheck shell=bash
# Throwaway MariaDB servers, each on a private socket. Source this file after test/lib.sh, whose
# traps stop them when the suite ends.
#
#   mariadb_start [OPTION...]   create and launch a server with these options of mariadbd; sets
#                               MARIADB (its directory), MARIADB_SOCKET and MARIADB_URL (for -d)
#   mariadb_stop                shut it down
#   mariadb_launch [OPTION...]  start it again
#   mariadb_sql SQL [OPTION...] run statements as root, and print bare rows
#   as_mariadb_root CLIENT ARG...   run mariadb, mariadb-dump or their like against it
#
# With MYSQL_PREFIX set to where MySQL is installed, the server is that MySQL instead.

as_mariadb_root() {
  "$1" --no-defaults --protocol=socket --socket="$MARIADB_SOCKET" --user=root \
    --default-character-set=utf8mb4 "${@:2}"
}

mariadb_sql() { as_mariadb_root mariadb --batch --skip-column-names "${@:2}" <<<"$1"; }

_mariadb_options() {
  printf '%s\n' --no-defaults --datadir="$MARIADB/data" --tmpdir="$MARIADB" \
    --loose-innodb-log-file-size=16M --innodb-flush-log-at-trx-commit=0 --sync-binlog=0
}

mariadb_launch() {
  local options program=(/usr/sbin/mariadbd)
  mapfile -t options < <(_mariadb_options)
  if [[ -n ${MYSQL_PREFIX:-} ]]; then
    program=("$MYSQL_PREFIX/bin/mysqld")
    options+=(--mysqlx=OFF)
  fi
  # In its own session, Ctrl-C does not reach the server; --pdeathsig ends it with this shell.
  # shellcheck disable=SC2154 # _server_identity belongs to the PostgreSQL servers' functions.
  env -i -C / PATH="$PATH" setsid setpriv "${_server_identity[@]}" --pdeathsig KILL -- \
    "${program[@]}" "${options[@]}" --skip-networking --socket="$MARIADB_SOCKET" \
    --pid-file="$MARIADB/own.pid" --character-set-server=utf8mb4 "$@" \
    </dev/null >>"$MARIADB/log" 2>&1 &
  _mariadb_pid=$!
  echo "$_mariadb_pid" >"$MARIADB/pid"
  disown "$_mariadb_pid"
  until mariadb_sql 'DO 1' 2>/dev/null; do
    kill -0 "$_mariadb_pid" 2>/dev/null || _server_fail "$MARIADB" "could not start MariaDB" ||
      return
    sleep 0.05
  done
}

# shellcheck disable=SC2120 # The options are optional.
mariadb_start() {
  local options setup=(mariadb-install-db) how=(--skip-name-resolve --skip-test-db
    --auth-root-authentication-method=normal)
  if [[ -n ${MYSQL_PREFIX:-} ]]; then
    setup=("$MYSQL_PREFIX/bin/mysqld") how=(--initialize-insecure)
  fi
  # A directory of this name has its server stopped on exit.
  scratch_create && MARIADB=$(mktemp -d "$SCRATCH/server.XXXXXX") || return
  ((EUID != 0)) || chown nobody "$MARIADB"
  MARIADB_SOCKET=$MARIADB/socket
  # shellcheck disable=SC2034 # For the suites.
  MARIADB_URL="mysql://root@localhost/?socket=$MARIADB_SOCKET"
  mapfile -t options < <(_mariadb_options)
  as_server_user "${setup[@]}" "${options[@]}" "${how[@]}" >>"$MARIADB/log" 2>&1 ||
    _server_fail "$MARIADB" "could not set up MariaDB" || return
  mariadb_launch "$@"
}

mariadb_stop() { _server_end "$MARIADB" TERM; }

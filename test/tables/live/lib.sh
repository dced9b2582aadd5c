# shellcheck shell=bash
# What the suites on live sources share, besides all of test/lib.sh and test/mariadb.sh.
#
#   pipeline TYPE [LINE...]   prints a pipeline that merges shop.NAME_1, shop.NAME_2, ... into
#                             ods.NAME; each LINE follows it
#   await COMMAND...          waits until the command succeeds, for at most 20 seconds
#   refuses NAME PART ARG...  route-audit exits 2, says PART, and does not show the word SECRET

# shellcheck source=test/lib.sh
source test/lib.sh
# shellcheck source=test/mariadb.sh
source test/mariadb.sh

# No option file or password of the person who runs the tests is read.
export HOME=$SCRATCH
unset MYSQL_PWD MYSQL_HOST MYSQL_TCP_PORT MYSQL_UNIX_PORT MYSQL_HOME MARIADB_HOME
cd "$SCRATCH" || exit

pipeline() {
  # shellcheck disable=SC2016 # $1 is the pattern's group.
  printf '%s\n' '# flink-cdc: 3.7' "source: {type: $1, tables: '$([[ $1 == mysql ]] || echo db.)shop.\\.*'}" 'route:' \
    '  - {source-table: "shop.(\\.+)_\\d+", sink-table: "ods.$1"}' "${@:2}"
}

await() {
  for _ in {1..400}; do
    if "$@"; then return; fi
    sleep 0.05
  done
  return 1
}

refuses() {
  local status=0
  OUTPUT=$(route-audit "${@:3}" 2>&1 </dev/null) || status=$?
  if [[ $status == 2 && $OUTPUT == *"$2"* && $OUTPUT != *SEC* && $OUTPUT != *RET* ]]; then
    pass "$1"
  else
    fail "$1" "status $status; wanted 2, \"$2\" and no part of SECRET in:"$'\n'"$OUTPUT"
  fi
}

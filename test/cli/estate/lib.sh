# shellcheck shell=bash
# What the suites on estates share, besides all of test/lib.sh. They work in $SCRATCH.
#
#   job FILE TABLES SINK PATTERN TARGET [LINE...]   writes a pipeline with one rule. SINK is the
#                                 sink's options; $SOURCE, if set, the source's other than `tables`
#   estate JOB...                 writes estate.yaml; each JOB is the inside of a flow mapping
#   json FILTER [OPTION...]       the audit of estate.yaml, through jq
#   found CODE [OPTION...]        "job table sink" for each finding of that code

# shellcheck source=test/lib.sh
source test/lib.sh
cd "$SCRATCH" || exit

job() {
  printf '%s\n' "source: {${SOURCE:-type: mysql}, tables: '$2'}" "sink: {$3}" 'route:' \
    "  - {source-table: '$4', sink-table: '$5'}" "${@:6}" >"$1"
}

estate() { { echo 'jobs:' && printf '  - {%s}\n' "$@"; } >estate.yaml; }

json() { route-audit --estate estate.yaml --format json "${@:2}" | jq -rc "$1"; }

found() {
  json ".findings[] | select(.code == \"$1\") | [.job, .table_id, .sink_table | values] | join(\" \")" \
    "${@:2}"
}

#!/bin/bash
# Shows the extension on a throwaway PostgreSQL, and then the command on a dump. With PIPELINE, and
# perhaps TABLES, it runs only the command, on those files.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=test/stage.sh
source test/stage.sh

# Findings are no failure here.
show() {
  printf '\n$ route-audit%s\n\n' "$(printf ' %q' "$@")"
  .build/route-audit "$@" || (($? == 1))
}

if [[ -z ${PIPELINE:-} ]]; then
  if [[ -n ${TABLES:-} ]]; then
    echo "TABLES needs a pipeline: make demo PIPELINE=pipeline.yaml TABLES=tables.txt" >&2
    exit 2
  fi
  test/packages.sh build
  echo "Building the extension, and starting a throwaway PostgreSQL" >&2
  stage_extension
  server_start "$STAGE_BINDIR"
  "$STAGE_BINDIR/createdb" shop
  "$STAGE_BINDIR/psql" -Xq -v ON_ERROR_STOP=1 -P pager=off -d shop -f docs/examples/demo.sql 2>&1
  show docs/examples/shards.yaml docs/examples/shards.sql --format text
  exit
fi

test/packages.sh command
echo "Building route-audit" >&2
project_make command
if [[ -z ${TABLES:-} ]]; then
  show -- "$PIPELINE"
else
  show --from 3.6 --version 3.7 -- "$PIPELINE" "$TABLES"
fi

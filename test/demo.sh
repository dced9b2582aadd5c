#!/bin/bash
# Builds route-audit, plans a pipeline's upgrade from Flink CDC 3.6 to 3.7, and audits a dump of
# shards whose keys collide. PIPELINE and TABLES name other files to plan the upgrade for.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=test/stage.sh
source test/stage.sh

if [[ -z ${PIPELINE:-} && -n ${TABLES:-} ]]; then
  echo "TABLES needs a pipeline: make demo PIPELINE=pipeline.yaml TABLES=tables.txt" >&2
  exit 2
fi
test/packages.sh command
echo "Building route-audit" >&2
project_make command

# Findings are no failure here.
show() {
  printf '\n$ route-audit%s\n\n' "$(printf ' %q' "$@")"
  .build/route-audit "$@" || (($? == 1))
}

if [[ -z ${PIPELINE:-} ]]; then
  show docs/examples/pipeline.yaml docs/examples/tables.txt --from 3.6
  show docs/examples/shards.yaml docs/examples/shards.sql
elif [[ -n ${TABLES:-} ]]; then
  show --from 3.6 -- "$PIPELINE" "$TABLES"
else
  show -- "$PIPELINE"
fi

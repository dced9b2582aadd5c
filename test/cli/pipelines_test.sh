#!/bin/bash
# Each line of test/cases/pipelines.jsonl through the command: mistakes of the kinds that users
# report, and sound files that resemble them. The expectations are model-labelled.
# shellcheck source=test/lib.sh
source test/lib.sh

# What the report lacks or has too much of, or nothing.
# shellcheck disable=SC2016 # jq's variables.
judge='.findings as $found | [$found[].severity] as $severities | $trial.expect as $expect
  | ($severities | index("error") != null) as $error
  | ($error or ($severities | index("warning") != null)) as $warning
  | (select({"error": $error, "warning": $warning, "no error": ($error | not),
             "clean": ($warning | not)}[$expect] | not) | "expected: \($expect)"),
    ($trial.code // empty | select(IN($found[].code) | not) | "no finding \(.)"),
    ($trial.hint // empty | select(IN($found[].details | .. | strings) | not) | "no hint \(.)")'

while IFS= read -r trial; do
  member() { jq -r "$1 // empty" <<<"$trial"; }
  note=$(member .note)
  member .yaml >"$SCRATCH/new.yaml"
  member '.tables[]?' >"$SCRATCH/tables.txt"
  member .old.yaml >"$SCRATCH/old.yaml"
  arguments=("$SCRATCH/new.yaml")
  [[ ! -s $SCRATCH/tables.txt ]] || arguments+=("$SCRATCH/tables.txt")
  [[ ! -s $SCRATCH/old.yaml ]] || arguments+=(--old "$SCRATCH/old.yaml")
  old_version=$(member .old.version)
  [[ -z $old_version ]] || arguments+=(--from "$old_version")

  status=0
  route-audit "${arguments[@]}" --version "$(member .version)" --format json \
    >"$SCRATCH/report.json" 2>"$SCRATCH/refusal" || status=$?
  if ((status > 1)); then
    fail "$note" "status $status: $(<"$SCRATCH/refusal")"
  elif faults=$(jq -r --argjson trial "$trial" "$judge" "$SCRATCH/report.json") && [[ -z $faults ]]; then
    pass "$note"
  else
    fail "$note" "$faults"$'\n'"$(jq -r '.findings[] | "\(.severity) \(.code): \(.message)"' "$SCRATCH/report.json")"
  fi
done <test/cases/pipelines.jsonl
finish

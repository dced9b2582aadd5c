#!/bin/bash
# 50 jobs over one inventory of 100,000 tables may cost 1.2 times their separate audits.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh
cd "$SCRATCH" || exit

jobs=50
awk -v tables="${TABLES:-100000}" -v jobs=$jobs 'BEGIN {
  for (n = 0; n < tables; n++) printf "svc%dx_%d.t%dx_%d\n", n % jobs, n / 5000, n / jobs % 10, n / 500 % 10
}' >tables.txt

# Each job has nine sinks of its own, and one that all share.
echo 'jobs:' >estate.yaml
for ((job = 0; job < jobs; job++)); do
  {
    printf '%s\n' '# flink-cdc: 3.7' "source: {type: mysql, tables: 'svc${job}x_\\d+.\\.*'}" 'sink: {type: doris}' 'route:'
    for kind in {0..9}; do
      echo "  - {source-table: 'svc${job}x_\\d+.t${kind}x_\\d+', sink-table: ods.t$((kind ? job : 0))_$kind}"
    done
  } >"job$job.yaml"
  echo "  - {name: job$job, pipeline: job$job.yaml, tables: tables.txt}" >>estate.yaml
done

# shellcheck disable=SC2016 # For the inner shell.
read -r separate _ < <(measure bash -c 'for job in job*.yaml; do route-audit "$job" tables.txt --fail-on error || exit 2; done')
read -r together _ < <(measure route-audit --estate estate.yaml)
ratio "$jobs jobs, one at a time" "$separate" "$separate"
ratio "$jobs jobs, as an estate" "$together" "$separate" 1.2
finish

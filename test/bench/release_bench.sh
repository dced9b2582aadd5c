#!/bin/bash
# This checkout against release 0.1.0, which is built from the repository's own history.
# shellcheck source=test/bench/lib.sh
source test/bench/lib.sh

released=791c51a
if ! git cat-file -e "$released" 2>/dev/null; then
  not_run "the comparison with 0.1.0: this copy lacks the history"
  finish
fi
old=.build/release-0.1.0
if [[ ! -d $old ]]; then mkdir "$old" && git archive "$released" | tar -x -C "$old" || exit; fi

setup="CREATE TEMP TABLE id AS SELECT format('svc%s_db_%s.orders_%s', n % 1000, n / 1000 % 50, n / 50000) AS id
         FROM generate_series(0, 999999) AS n ORDER BY md5(n::text);
       SELECT jsonb_agg(jsonb_build_object('source-table', format('svc%s_db_\\d+.orders_\\d+', k),
                                           'sink-table', 'ods.orders_' || k)) AS rules
       FROM generate_series(0, 999) AS k \\gset
       SELECT"
# The command on the sample estate, then a million ids through 1,000 rules in two ways.
take_times() {
  measure "$STAGE_BINDIR/route-audit" docs/examples/pipeline.yaml docs/examples/tables.txt --from 3.6 | cut -d' ' -f1
  RUNS=5 best_ms "$setup" "SELECT count(route_resolve(id, :'rules')) FROM id" \
    "SELECT count(*) FROM route_plan(ARRAY(TABLE id), :'rules')"
}

read -r command resolve plan < <(take_times | xargs)
stage_postgres && project_make -C "$old" install JOINED=1 DESTDIR="$STAGE" >&2 &&
  server_start "$STAGE_BINDIR" max_parallel_workers_per_gather=0 jit=off &&
  sql 'CREATE EXTENSION route_router' || exit
read -r old_command old_resolve old_plan < <(take_times | xargs)

ratio "the command on the sample estate, to 0.1.0" "$command" "$old_command" 0.05
# Equal code differs by up to a fifth from run to run.
ratio "route_resolve, to 0.1.0" "$resolve" "$old_resolve" 1.2
ratio "route_plan, to 0.1.0" "$plan" "$old_plan" 1.2
finish

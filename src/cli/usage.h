// What --help prints.
#pragma once

#include <string_view>

namespace route_router::cli {

inline constexpr std::string_view kUsage = R"(Usage: route-audit PIPELINE.yaml [TABLES] [OPTION]...
       route-audit --estate FILE [OPTION]...

Checks where a Flink CDC pipeline's route rules send each table. With --from
or --old, plans the migration: what moves, why, and the steps to take.

TABLES is a list of table ids, a SQL dump, or an export of a catalog. Without
it, the tables are those of DATABASE; with neither, only the pipeline is
checked. One of the files may be - for standard input.

  --version V        the Flink CDC version, 3.0 to 3.7 (default 3.7)
  --from V           the version that runs today (default: as --version)
  --old OLD.yaml     the pipeline that runs today (default: PIPELINE.yaml)
  --estate FILE      audit the jobs that this file lists, together; there,
                     --from estate is each job's version in the file
  --history V,V...   the versions that the pipeline ran on before, oldest first
  --existing FILE    the tables that the sink already has, in the form of TABLES
  --default-database NAME
                     the database of the names in TABLES that have none
  --var NAME=VALUE   fill in ${NAME}; may be repeated
  --ignore CODE      leave out the findings of this code; may be repeated
  --fail-on LEVEL    error (default) or warning
  --format FORMAT    markdown (default), text, github, gitlab, sarif,
                     json or csv; in a migration also
                     runbook: every step, with its commands and its undo
  --expect FILE      check that tables go where FILE says: a source table and
                     a sink on each line
  --write-baseline FILE
                     record today's findings in FILE, and exit with 0
  --baseline FILE    report and fail only on findings that FILE lacks
  --new-only         with --old or --from, the same for those that the old
                     side lacks
  --rewrite HOW      with --from, print new rules instead of a report:
                     keep   rules for --version that keep today's sinks
                     adopt  rules for --from that use the new sinks already
  --fix              mend the file in place, where no table's selection, rows or
                     sinks change, and audit it; with --rewrite, put the rules in
  --unsafe-fixes     also make the fixes that change those
  --diff             print those changes as a unified diff, and write nothing
  --explain ID       what each stage does with this table, and why
  --who-writes SINK  the tables and rules that reach this sink
  -d, --dbname DATABASE
                     read the tables from this server: a mysql:// URL, or a
                     name, a connection string or a URI as for psql
  --check-keys       with -d, count the rows that tables which share a sink
                     would overwrite, from their real key values
  --key-budget SECONDS
                     the time that --check-keys may take (default 60)
  --show-keys        let --check-keys show a key that collides
  --check-server     with -d, check that the server's settings and this
                     account allow change capture
  -h, --help         show this help

Exit status: 0 clean, 1 findings at or above --fail-on, 2 could not run.
In a migration, each table that changes its sinks is a warning, table_moves.

Examples:
  route-audit pipeline.yaml tables.txt --version 3.6
  route-audit pipeline.yaml tables.txt --from 3.6 --version 3.7 > migration.md
  route-audit new.yaml --old old.yaml -d shop --fail-on warning
)";

}  // namespace route_router::cli

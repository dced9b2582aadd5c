#include "cli/about.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/error.h"
#include "base/keys.h"
#include "base/text.h"
#include "output/code_pages.h"

namespace route_router::cli {
namespace {

// What --help prints. help2man makes the manual page from it, so keep its layout: a heading ends in
// a colon, two spaces follow an option, and an example starts with "$".
constexpr std::string_view kUsage = R"(Usage: route-audit PIPELINE.yaml [TABLES] [OPTION]...
  or:  route-audit --estate FILE [OPTION]...
  or:  route-audit --suggest [TABLES] [OPTION]...

Says whether a Flink CDC pipeline starts, where it sends each table, and whether
merged shards lose rows.

TABLES is a list of table ids, a SQL dump, or an export of a catalog. Without
it, the tables are those of -d; with neither, only the pipeline is checked. One
of the files may be - for standard input.

Check a pipeline:
  --version V              the Flink CDC version, 3.0 to 3.7 (default: that of
                           the file's line "# flink-cdc: V", or else 3.7)
  --format FORMAT          text (default on a terminal), markdown (default
                           elsewhere), json, csv, github, gitlab or sarif; in a
                           migration also runbook, which explains every step
  --var NAME=VALUE         fill in ${NAME}; may be repeated
  --default-database NAME  the database of the names in TABLES and in --change
                           that have none

Ask about one table:
  --explain ID             say what each stage does with this table, and why
  --who-writes SINK        list the tables and rules that reach this sink

Mend the file:
  --fix                    make the fixes that change no table's selection, rows
                           or sinks, in place, and audit the result; with
                           --rewrite, put the new rules in the file
  --unsafe-fixes           also make the fixes that change those
  --diff                   print the changes as a diff, and write nothing

Have the rules written:
  --suggest                print routes and transforms for TABLES or -d, which
                           send the tables where --expect or the next says
  --sink-database NAME     merge each family of shards into one table of this
                           database, and give each other table its own

Guard a pull request:
  --change FILE.sql        carry this migration file out on the tables, in
                           memory, and report only what it makes worse; may be
                           repeated, in the order in which the files will run
  --fail-on LEVEL          warning (default) or error
  --ignore CODE            leave out the findings of this code; may be repeated
  --expect FILE            check that tables go where FILE says: a source table
                           and a sink on each line
  --write-baseline FILE    record today's findings in FILE, and exit with 0
  --baseline FILE          report and fail only on findings that FILE lacks
  --new-only               with --old or --from, report and fail only on
                           findings that the old side lacks

Plan an upgrade or a change of rules:
  --from V                 the version that runs today (default: the one that
                           OLD.yaml states, or else as --version)
  --old OLD.yaml           the pipeline that runs today (default: PIPELINE.yaml)
  --existing FILE          the tables that the sink has, in the form of TABLES
  --write-plan DIR         also write the runbook, the load job and the SQL
                           scripts into this new or empty folder
  --rewrite HOW            with --from, print rules instead of a report. HOW is
                           keep, for rules for --version that keep today's
                           sinks; or adopt, for rules for --from that use the
                           new sinks already

Check a live source:
  -d, --dbname DATABASE    read the tables from this server: a mysql:// URL, or
                           a name, a connection string or a URI as for psql
  --check-server           check that the server's settings and this account
                           allow change capture
  --check-keys             count the rows that tables which share a sink would
                           overwrite, from their real key values
  --key-budget SECONDS     the time that --check-keys may take (default 60)
  --show-keys              let --check-keys show a key that collides

Check several jobs, or what earlier versions left behind:
  --estate FILE            audit the jobs that this file lists, together; there,
                           "--from estate" is each job's version in the file
  --history V,V...         the versions that the pipeline ran on, oldest first

Learn more:
  --describe [CODE]        explain a finding's code, with a bad and a good
                           example; "all" explains each, and no CODE lists them
  -V, --release            show the release of route-audit itself
  -h, --help               show this help

Exit status:
  0  the verdict is Clean, or Partly checked
  1  it is Not ready or, unless --fail-on is error, Needs migration or review
  2  the audit could not run

Examples:
Check a pipeline against a dump, for Flink CDC 3.6:
  $ route-audit pipeline.yaml dump.sql --version 3.6

Ask where one table goes:
  $ route-audit pipeline.yaml tables.txt --explain shop.orders_10

See what --fix would change:
  $ route-audit pipeline.yaml tables.txt --diff

Fail a pull request only for the warnings and errors that it adds:
  $ route-audit new.yaml tables.txt --old old.yaml --new-only

Plan an upgrade:
  $ route-audit pipeline.yaml tables.txt --from 3.6 --version 3.7 --write-plan plan

Count the rows that the shards of a live database would overwrite:
  $ route-audit pipeline.yaml -d shop --check-keys
)";

// The code that `name` misspells, or else those that it is a part of.
std::vector<std::string> codes_like(std::string_view name) {
  std::vector<std::string_view> known;
  for (const Code code : Code::all()) known.push_back(code.name());
  if (const auto nearest = nearest_name(name, known)) return {std::string(*nearest)};
  std::vector<std::string> longer;
  for (const std::string_view code : known) {
    if (contains(loose_key(code), loose_key(name))) longer.emplace_back(code);
  }
  return longer;
}

}  // namespace

std::string usage() { return std::string(kUsage); }

// The Makefile takes the number from route_router.control.
std::string release_line() { return "route-audit (route_router) " ROUTE_ROUTER_RELEASE "\n"; }

std::string describe(std::string_view name) {
  if (name.empty()) return output::list_of_codes();
  if (name == "all") return output::pages_of_all_codes();
  return std::string(code_named(name, "--describe").page());
}

Code code_named(std::string_view name, std::string_view option) {
  name = trim(name);
  if (const std::optional<Code> code = Code::find(name)) return *code;
  std::string message = fmt::format("{}: unknown code", option);
  std::string hint = "\"route-audit --describe\" lists the codes.";
  // Anything but a plain word may be a connection string, and is not repeated.
  if (std::ranges::all_of(name, is_key_char)) {
    message += " " + quote(name);
    const std::vector<std::string> alike = codes_like(name);
    if (!alike.empty()) hint = fmt::format("Did you mean {}? {}", join(alike, " or "), hint);
  }
  throw Error(ErrorKind::kInvalidValue, message, hint);
}

}  // namespace route_router::cli

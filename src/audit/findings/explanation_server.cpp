// The explanations of one family of findings: the live server.
#include "audit/findings/explanation_families.h"

namespace route_router {
namespace {

constexpr Explanation kServerExplanations[] = {
    {.code = "source_not_ready",
     .summary = "A setting or a missing privilege would stop the source, or keep changes from it.",
     .help = "Run the statement that the hint gives.",
     .text = R"(
For a `postgres` source, a dump or the catalog shows whether each table is logged and has
`REPLICA IDENTITY FULL`, so every audit checks those. The rest needs `--check-server`. The account is
that of `-d`, so connect as the job does. Some settings also need a restart of the server.
)",
     .details = R"(
`requirement`, one of [those that are checked](live-source.md#is-the-server-ready); `statement`, or
null where no statement cures it.
)",
     .bad = R"(
$ cat pipeline.yaml
source:
  type: mysql
  tables: shop.\.*
$ mysql -e "SET GLOBAL binlog_format = 'STATEMENT'"
$ route-audit pipeline.yaml -d mysql://cdc@mysql.example.com --check-server
)",
     .good = R"(
$ mysql -e "SET GLOBAL binlog_format = 'ROW'"
$ route-audit pipeline.yaml -d mysql://cdc@mysql.example.com --check-server
)",
     .needs_server = true},
};

}  // namespace

constinit const FindingFamily kServerFamily = {
    .title = "The live server",
    .introduction = "Most of this needs `--check-server`, and a [live source](live-source.md).",
    .explanations = kServerExplanations,
};

}  // namespace route_router

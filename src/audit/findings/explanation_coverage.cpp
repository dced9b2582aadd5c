// The explanations of one family of findings: what the verdict rests on.
#include "audit/findings/explanation_families.h"

namespace route_router {
namespace {

constexpr Explanation kCoverageExplanations[] = {
    {.code = "not_checked",
     .summary = "The input did not allow some check.",
     .help = "Give what the hint asks for.",
     .text = R"(
As an info it makes the verdict "Partly checked", also where it is ignored or in a baseline.

A check that you asked for, with `--check-keys` or `--check-server`, is an error if a right, a lock or
the time was lacking. It is a warning if it is undecided for another reason, such as a filter.
)",
     .details = "`check`: what was not checked, such as `tables`, `columns`, `keys` or `variable`.",
     .bad = R"(
$ cat pipeline.yaml
# flink-cdc: 3.7
source: {type: mysql, hostname: db.example.com, username: cdc, password: '', tables: shop.\.*}
sink: {type: values}
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat dump.sql
CREATE TABLE shop.orders (id bigint PRIMARY KEY);
$ route-audit pipeline.yaml dump.sql
)"},

    {.code = "version_unstated",
     .summary = "The pipeline states no Flink CDC version, and the version matters.",
     .help = "Add the line \"# flink-cdc: 3.5\" to the file, with the version that you run.",
     .text = R"(
Without a version the audit is for 3.7. It warns if 3.5 or 3.6 would send a table elsewhere, or give an
error or a warning that 3.7 does not. A version from an argument, an option or an estate file counts
as stated, and so does `--from`.
)",
     .details = "`versions`: those that differ.",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_(\d+)
    sink-table: ods.orders_$1
$ cat tables.txt
shop.orders_1
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat pipeline.yaml
# flink-cdc: 3.7
route:
  - source-table: shop.orders_(\d+)
    sink-table: ods.orders_$1
$ route-audit pipeline.yaml tables.txt
)"},
};

}  // namespace

constinit const FindingFamily kCoverageFamily = {
    .title = "What the verdict rests on",
    .introduction =
        "These say how far [the verdict](route-audit.md#verdict-and-exit-status) holds.",
    .explanations = kCoverageExplanations,
};

}  // namespace route_router

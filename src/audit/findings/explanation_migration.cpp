// The explanations of one family of findings: migrations.
#include "audit/findings/explanation_families.h"

namespace route_router {
namespace {

constexpr Explanation kMigrationExplanations[] = {
    {.code = "table_moves",
     .summary = "A table changes its sinks in a migration.",
     .help = "Follow the steps of the plan.",
     .text = R"(
Its earlier rows stay where they were. The report and JSON list it among the moves, and CSV as a
finding. It counts as a warning for `--fail-on`, unless it is ignored. Below, `shop.orders_10` moves
from `ods.orders0` to `ods.orders`. The good rules leave it where it is; `--rewrite keep` writes
such rules.
)",
     .bad = R"(
$ cat old.yaml
route:
  - source-table: shop.orders_(1|10)
    sink-table: ods.orders
$ cat tables.txt
shop.orders_1
shop.orders_10
$ route-audit old.yaml tables.txt --from 3.6 --version 3.7
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_1
    sink-table: ods.orders
  - source-table: shop.orders_10
    sink-table: ods.orders0
$ route-audit pipeline.yaml tables.txt --old old.yaml --from 3.6 --version 3.7
)"},

    {.code = "transform_changes",
     .summary = "A table's columns, key or rows change in a migration.",
     .help = "Load its sink again.",
     .text = R"(
The transforms give the table other columns, another key or other rows than before. The sink keeps
the key and the rows that it has, so load the table into a new one.
)",
     .details = R"(
`changes`, `old_key`, `new_key`; the transforms' numbers in `old_transforms` and `new_transforms`.
)",
     .bad = R"(
$ cat old.yaml
transform:
  - source-table: shop.orders_\d+
    filter: total > 0
$ cat pipeline.yaml
transform:
  - source-table: shop.orders_\d+
    filter: total > 9
$ cat tables.txt
shop.orders_1
shop.orders_2
$ route-audit pipeline.yaml tables.txt --old old.yaml
)",
     .good = R"(
$ cat pipeline.yaml
transform:
  - source-table: shop.orders_\d+
    filter: total > 0
$ route-audit pipeline.yaml tables.txt --old old.yaml
)"},

    {.code = "sink_changes",
     .summary = "The sink's type or a topic changes in a migration.",
     .help = "Load the tables again in their new place.",
     .text = R"(
The tables keep their sink ids and still land elsewhere, without their earlier rows. The report and
the runbook have [a step for each sink](upgrading.md#another-sink-or-topic). After a change of
topic, move its consumers too.
)",
     .details = R"(
`key`; `sinks`, the number concerned; `old_type` and `new_type`, or the first sink's `old_topic` and
`new_topic`.
)",
     .bad = R"(
$ cat old.yaml
sink:
  type: kafka
  topic: orders
$ cat pipeline.yaml
sink:
  type: kafka
  topic: shop
$ cat tables.txt
shop.orders_1
shop.orders_2
$ route-audit pipeline.yaml tables.txt --old old.yaml
)",
     .good = R"(
$ cat pipeline.yaml
sink:
  type: kafka
  topic: orders
$ route-audit pipeline.yaml tables.txt --old old.yaml
)"},

    {.code = "stale_sink",
     .summary = "A sink has rows that are out of date, since tables once went elsewhere.",
     .help = "Load it again, or drop it if nothing writes it.",
     .text = R"(
It compares today's sinks with those of [the versions that ran before](already-ran-3.6.md), from
`--history` or an estate's `history`.

| The sink | Means | Cure |
|---|---|---|
| Is abandoned | Nothing writes it any more | Move its readers, then drop it. It may hold the only copy of a table that is gone. |
| Has frozen sources | Tables that wrote there have stopped | Delete their rows, or route them there again |
| Has gap sources | Tables that write there went elsewhere for a time | Delete their rows, and snapshot them again |

Below, 3.6 sent `shop.orders_10` to `ods.orders0`. Once the sinks are mended, take that version out
of the history.
)",
     .details = "`state`; the numbers of `frozen_tables` and `gap_tables`.",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_(1|10)
    sink-table: ods.orders
$ cat tables.txt
shop.orders_1
shop.orders_10
$ route-audit pipeline.yaml tables.txt --history 3.6
)",
     .good = R"(
$ route-audit pipeline.yaml tables.txt
)"},
};

}  // namespace

constinit const FindingFamily kMigrationFamily = {
    .title = "Migrations",
    .introduction = R"(
These compare the job with the one that runs today, which `--from` or `--old` gives.
[Upgrading](upgrading.md) has the steps to take. Where the change is meant, take those steps; the
good examples avoid the change.
)",
    .explanations = kMigrationExplanations,
};

}  // namespace route_router

// The explanations of one family of findings: several jobs.
#include "audit/findings/explanation_families.h"

namespace route_router {
namespace {

constexpr Explanation kEstateExplanations[] = {
    {.code = "shared_across_jobs",
     .summary = "Two jobs write one sink.",
     .help = "Let one job write it, or keep their schemas in step.",
     .text = R"(
Each job evolves the sink's schema unaware of the other. If they must share it, change the schemas
of all their tables together. It is reported once, in the second job.
)",
     .details = "`jobs`.",
     .bad = R"(
$ cat estate.yaml
jobs:
  - {name: a, pipeline: a.yaml, tables: tables.txt}
  - {name: b, pipeline: b.yaml, tables: tables.txt}
$ cat tables.txt
shop.orders_1
shop.orders_2
$ cat a.yaml
source:
  type: mysql
  tables: shop.orders_1
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ cat b.yaml
source:
  type: mysql
  tables: shop.orders_2
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ route-audit --estate estate.yaml
)",
     .good = R"(
$ cat b.yaml
source:
  type: mysql
  tables: shop.orders_2
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders_b
$ route-audit --estate estate.yaml
)"},

    {.code = "read_twice",
     .summary = "Two jobs deliver one table to one sink.",
     .help = "Exclude the table from one job.",
     .text = R"(
Each change is written twice, and the job that lags puts old values back. Jobs that are given one
file of tables are taken to read [one server](estate.md#which-systems-are-one).
)",
     .details = "`other_job`.",
     .bad = R"(
$ cat estate.yaml
jobs:
  - {name: a, pipeline: a.yaml, tables: tables.txt}
  - {name: b, pipeline: b.yaml, tables: tables.txt}
$ cat tables.txt
shop.orders
shop.users
$ cat a.yaml
source:
  type: mysql
  tables: shop.orders
$ cat b.yaml
source:
  type: mysql
  tables: shop.\.*
$ route-audit --estate estate.yaml
)",
     .good = R"(
$ cat b.yaml
source:
  type: mysql
  tables: shop.\.*
  tables.exclude: shop.orders
$ route-audit --estate estate.yaml
)"},

    {.code = "not_read",
     .summary = "No job reads a shard, though its siblings are read.",
     .help = "Widen the selection of a job.",
     .text = R"(
Siblings are tables whose ids differ only in their numbers. In an estate, it is reported in a job
that reads one. If it is left out on purpose, take it off the table list.

A job by itself gets the warning where `tables` reads the siblings by a pattern for the number in
which they differ, and `tables.exclude` does not name the table. So `orders_\d` beside `orders_10`
warns, and `shop_1.\.*` beside `shop_2` does not.
)",
     .details = "`other_table`, a shard that is read.",
     .bad = R"(
$ cat estate.yaml
jobs:
  - {name: a, pipeline: a.yaml, tables: tables.txt}
  - {name: b, pipeline: b.yaml, tables: tables.txt}
$ cat tables.txt
shop.orders_1
shop.orders_2
shop.orders_3
$ cat a.yaml
source:
  type: mysql
  tables: shop.orders_1
$ cat b.yaml
source:
  type: mysql
  tables: shop.orders_2
$ route-audit --estate estate.yaml
)",
     .good = R"(
$ cat b.yaml
source:
  type: mysql
  tables: shop.orders_[23]
$ route-audit --estate estate.yaml
)"},
};

}  // namespace

constinit const FindingFamily kEstateFamily = {
    .title = "Several jobs",
    .introduction = "These compare the jobs of an [estate](estate.md).",
    .explanations = kEstateExplanations,
};

}  // namespace route_router

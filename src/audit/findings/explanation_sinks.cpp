// The explanations of one family of findings: the sinks' names.
#include "audit/findings/explanation_families.h"

namespace route_router {
namespace {

constexpr Explanation kSinkExplanations[] = {
    {.code = "mixed_merge",
     .summary = "Tables of different kinds share a sink.",
     .help = "Give each kind of table its own sink.",
     .text = R"(
Their names do not look like those of one table's shards. Often a pattern is too wide.

| Sign | Reported | Clean |
|---|---|---|
| Names differ in more than numbers and letter case | `lead` and `lead_source` | `orders`, `orders7` and `orders_2024_01` |
| A stray has more numbers than its siblings | `orders_1_20240101` beside `orders_1` to `orders_8` | Shards by year and month; a table and its monthly archives |
| Of the smaller database's table names, at most half are in the other | `crm.users` and `billing.users` | A database for each tenant; `shop_1` and `shop_2`; `shop_eu` and `shop_us` |

Databases are compared by all their tables, selected or not.
)",
     .details = R"(
`other_table`, `other_rule`, `other_sink`; `tables`, the number routed there.
)",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.order\.*
    sink-table: ods.orders
$ cat tables.txt
shop.orders
shop.order_items
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders
    sink-table: ods.orders
  - source-table: shop.order_items
    sink-table: ods.order_items
$ route-audit pipeline.yaml tables.txt
)"},

    {.code = "sink_collision",
     .summary = "Tables meet downstream though no rule merges them.",
     .help = "Route them to distinct names.",
     .text = R"(
An unrouted table lands in another table's sink. Or two sink ids differ only in letter case, or are
[one name downstream](flink-cdc.md#sinks), as `a.ods.t` and `b.ods.t` are in Doris.
)",
     .details = R"(
`other_table`, `other_rule`, `other_sink`; `tables`, which counts unrouted tables too, and a table
once for each sink id.
)",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.users
    sink-table: ods.users
  - source-table: crm.users
    sink-table: ods.Users
$ cat tables.txt
shop.users
crm.users
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.users
    sink-table: ods.users
  - source-table: crm.users
    sink-table: ods.crm_users
$ route-audit pipeline.yaml tables.txt
)"},

    {.code = "sink_name",
     .summary = "The sink refuses a name.",
     .help = "Route the table to a name that it accepts.",
     .text = R"(
Each `sink.type` has [its own rules for names](flink-cdc.md#sinks). It is an error, but a warning
where only older Doris servers refuse the name. `table_id` is the first table that reaches the sink.
)",
     .details = "`sink_type`.",
     .bad = R"(
$ cat pipeline.yaml
sink:
  type: doris
route:
  - source-table: shop.orders_\d+
    sink-table: orders
$ cat tables.txt
shop.orders_1
shop.orders_2
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat pipeline.yaml
sink:
  type: doris
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ route-audit pipeline.yaml tables.txt
)"},
};

}  // namespace

constinit const FindingFamily kSinkFamily = {
    .title = "The sinks' names",
    .introduction = "These need the names of the tables. Each is reported once for a sink.",
    .explanations = kSinkExplanations,
};

}  // namespace route_router

// The explanations of one family of findings: where tables go.
#include "audit/findings/explanation_families.h"

namespace route_router {
namespace {

constexpr Explanation kRoutingExplanations[] = {
    {.code = "nothing_routed",
     .summary = "No rule routes any selected table.",
     .help = "Correct the patterns of the rules.",
     .text = R"(
Every table would land under its own id. If that is meant, remove the `route` block. It is not
reported while a rule is refused.
)",
     .details = "`tables`, the number selected; `source-table`, where a slip explains it.",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_*
    sink-table: ods.orders
$ cat tables.txt
shop.orders_1
shop.orders_2
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ route-audit pipeline.yaml tables.txt
)"},

    {.code = "route_error",
     .summary = "Routing fails for a table.",
     .help = "Mend the rule, rename the table, or do not select it.",
     .text = R"(
The table's id is invalid or has a dot in a name. Or the rule in `rule_no` fails on it: the sink is
no valid id, or the match exhausts its budget.
)",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.\.*
    sink-table: ods.<>
    replace-symbol: <>
$ cat tables.txt
shop.orders
shop."orders.old"
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat tables.txt
shop.orders
shop.orders_old
$ route-audit pipeline.yaml tables.txt
)"},

    {.code = "unrouted",
     .summary = "A selected table matches no rule.",
     .help = "Widen a rule, add one, or do not select the table.",
     .text = R"(
The table lands under its own id. That is a warning, but info if there are no rules, or if a refused
rule may be meant for it.

The hint names the nearest rule. It gives a pattern where a slip explains the miss: a reversed dot,
letter case, a shell's `*`, a list entry without its database, or the number of parts.
)",
     .details = R"(
`nearest_rule`, `source-table`; `emitted_id`, where that differs from `table_id`.
)",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d
    sink-table: ods.orders
$ cat tables.txt
shop.orders_9
shop.orders_10
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ route-audit pipeline.yaml tables.txt
)"},

    {.code = "case_mismatch",
     .summary = "A rule matches a table only if letter case is ignored.",
     .help = "Spell the name as the table does.",
     .text = R"(
All versions but 3.6 ignore letter case, so the table moves when the job comes to 3.6 or leaves it.
It is reported on every version. A pattern may also start with `(?i)`, which on 3.6 covers every
part and entry.
)",
     .details = "`source-table`.",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders
    sink-table: ods.orders
$ cat tables.txt
shop.Orders
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.Orders
    sink-table: ods.orders
$ route-audit pipeline.yaml tables.txt
)"},

    {.code = "unused_rule",
     .summary = "A rule routes no selected table.",
     .help = "Correct the pattern, or remove the rule.",
     .text = R"(
The hint says if the rule matches only excluded tables, if an earlier rule takes them, or which
pattern would route one.
)",
     .details = "`example`, `other_rule`, `source-table`.",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
  - source-table: shop.coupons
    sink-table: ods.coupons
$ cat tables.txt
shop.orders_1
shop.orders_2
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ route-audit pipeline.yaml tables.txt
)"},

    {.code = "duplicate_delivery",
     .summary = "Two rules send a table to one sink.",
     .help = "Narrow one of them.",
     .text = R"(
Each change arrives twice. From 3.6, `route-mode: FIRST_MATCH` cures it too. `rule_no` is the second
rule.
)",
     .details = "`rules`.",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
  - source-table: shop.orders_1
    sink-table: ods.orders
$ cat tables.txt
shop.orders_1
shop.orders_2
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ route-audit pipeline.yaml tables.txt
)"},

    {.code = "fan_out",
     .summary = "A table reaches several sinks.",
     .help = "Narrow a rule unless that is meant.",
     .text = R"(
Each of the sinks gets all the table's rows.
)",
     .details = "`rules`, and in the same order their `sinks`.",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
  - source-table: shop.orders_1
    sink-table: audit.orders
$ cat tables.txt
shop.orders_1
shop.orders_2
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ route-audit pipeline.yaml tables.txt
)"},

    {.code = "unexpected_sink",
     .summary = "A table does not go where it is expected to.",
     .help = "Correct the rules, or the expectation.",
     .text = R"(
It is reported only with [`--expect`](ci.md#saying-where-tables-must-go), for a listed table that
does not reach exactly its listed sinks. The table goes elsewhere, is not read, or is not among the
source's tables. `sink_table` is a sink that it reaches and should not.
)",
     .details = "`expected`; `sinks`, those that it reaches.",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.order
$ cat tables.txt
shop.orders_1
shop.orders_2
$ cat expected.csv
shop.orders_1,ods.orders
$ route-audit pipeline.yaml tables.txt --expect expected.csv
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ route-audit pipeline.yaml tables.txt --expect expected.csv
)"},
};

}  // namespace

constinit const FindingFamily kRoutingFamily = {
    .title = "Where tables go",
    .introduction = "These route each selected table through the rules.",
    .explanations = kRoutingExplanations,
};

}  // namespace route_router

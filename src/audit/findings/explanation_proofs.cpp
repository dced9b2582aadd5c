// The explanations of one family of findings: proved from the rules.
#include "audit/findings/explanation_families.h"

namespace route_router {
namespace {

constexpr Explanation kProofExplanations[] = {
    {.code = "suffix_leak",
     .summary = "On 3.6, a part of the id is left over after the sink's name.",
     .help = "Use the pattern that the hint gives.",
     .text = R"(
It is a warning on 3.6, and info on other versions. The bad rule below sends `shop.orders_13` to
`ods.orders3`. `table_id` is such a table, and the pattern in the hint routes alike on 3.6 and 3.7.
)",
     .details = "`sink_3_6`, `sink_3_7`, `source-table`.",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_([1-9]|1[0-6])
    sink-table: ods.orders
$ route-audit pipeline.yaml --version 3.6
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_(1[0-6]|[1-9])
    sink-table: ods.orders
$ route-audit pipeline.yaml --version 3.6
)"},

    {.code = "overlap",
     .summary = "Two rules can match one table.",
     .help = "Narrow a pattern if only one should.",
     .text = R"(
`table_id` is an id that both match. Such a table goes to the sinks of both rules, unless only the
first match counts.
)",
     .details = R"(
`other_rule`, the earlier one; `capped`, where the rule has more overlaps than are listed.
)",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.order\.*
    sink-table: ods.orders
  - source-table: shop.order_items
    sink-table: ods.items
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
  - source-table: shop.order_items
    sink-table: ods.items
$ route-audit pipeline.yaml
)"},

    {.code = "shadowed",
     .summary = "Earlier rules leave this one no table.",
     .help = "Move it up, or remove it.",
     .text = R"(
This happens where only the first match counts: on 3.0 and 3.1, and with `route-mode: FIRST_MATCH`.
A rule that matches no valid id is reported too.
)",
     .details = "`other_rules`, up to five of them.",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.\.*
    sink-table: ods.rest
  - source-table: shop.orders
    sink-table: ods.orders
pipeline:
  route-mode: FIRST_MATCH
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders
    sink-table: ods.orders
  - source-table: shop.\.*
    sink-table: ods.rest
pipeline:
  route-mode: FIRST_MATCH
$ route-audit pipeline.yaml
)"},

    {.code = "unproven",
     .summary = "A question about a rule could not be decided.",
     .help = "Audit it against an inventory, or spell the pattern more plainly.",
     .text = R"(
The question is that of `suffix_leak`, `overlap` or `shadowed`, and the message says why it stays
open. The rule may well be sound.
)",
     .details = "`question`, `reason`; `other_rule`, where the question is about two rules.",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop_(\d).orders_\1
    sink-table: ods.orders
  - source-table: shop_\d.\.*_1
    sink-table: ods.first
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop_1.orders_1,shop_2.orders_2
    sink-table: ods.orders
  - source-table: shop_\d.\.*_1
    sink-table: ods.first
$ route-audit pipeline.yaml
)"},
};

}  // namespace

constinit const FindingFamily kProofFamily = {
    .title = "Proved from the rules",
    .introduction = R"(
These hold for any tables, so they need only the pipeline. [Proofs](flink-cdc.md#proofs) says what is proved,
and how.
)",
    .explanations = kProofExplanations,
};

}  // namespace route_router

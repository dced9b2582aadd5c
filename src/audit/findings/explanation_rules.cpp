// The explanations of one family of findings: route rules.
#include "audit/findings/explanation_families.h"

namespace route_router {
namespace {

constexpr Explanation kRuleExplanations[] = {
    {.code = "invalid_rule",
     .summary = "The version refuses a route rule.",
     .help = "Correct the key or the pattern that the message names.",
     .text = R"(
The rule lacks a key, has an unknown key from 3.6, or has a pattern that is no valid regex. If
`sqlstate` is `0A000` or `54000`, Flink CDC may accept the rule, but route_router cannot reproduce
it: spell the pattern more plainly.
)",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.(orders|bills
    sink-table: ods.orders
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.(orders|bills)
    sink-table: ods.orders
$ route-audit pipeline.yaml
)"},

    {.code = "invalid_sink",
     .summary = "A sink-table gives no valid table id.",
     .help = "Write one name of at most three parts.",
     .text = R"(
`sink-table` names a missing group, has a stray `$` or a final backslash, has more than three parts
or an empty one, or is a pattern or a list. From 3.6, `\$` is a dollar sign.
)",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.\.*
    sink-table: ods.\.*
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.\.*
    sink-table: ods.<>
    replace-symbol: <>
$ route-audit pipeline.yaml
)"},

    {.code = "placeholder",
     .summary = "Something that stands for a name stays as typed.",
     .help = "Name it in replace-symbol, or give the variable a value.",
     .text = R"(
Either the text stays in the name, or the symbol has nothing to replace. A variable is reported in a
transform too.

| Cause | Cure |
|---|---|
| `<>`, `<table>`, `{table}` or `%s` in the sink, and no such `replace-symbol` | Name it in `replace-symbol` |
| A `replace-symbol` that is empty, or that the sink lacks | Put it in the sink, or remove it |
| `${NAME}` | Give its value to `route_from_yaml`, or to `route-audit --var`. Until then, Flink CDC refuses a pattern that has one, which is an error beside this warning. |
)",
     .details = "`variable`.",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.\.*
    sink-table: ods.<>
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.\.*
    sink-table: ods.<>
    replace-symbol: <>
$ route-audit pipeline.yaml
)"},

    {.code = "capture_with_symbol",
     .summary = "A group reference is plain text beside replace-symbol.",
     .help = "Drop the symbol and capture the table's name.",
     .text = R"(
The sink's name then holds `$1` as typed. Groups work from 3.6, in a rule without `replace-symbol`.
)",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: (shop|crm).\.*
    sink-table: ods.$1_<>
    replace-symbol: <>
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: (shop|crm).(\.*)
    sink-table: ods.$1_$2
$ route-audit pipeline.yaml
)"},
};

}  // namespace

constinit const FindingFamily kRuleFamily = {
    .title = "Route rules",
    .introduction = R"(
These need only the pipeline. Where the hint suggests a value, `details` has it under its key, such
as `sink-table`.
)",
    .explanations = kRuleExplanations,
};

}  // namespace route_router

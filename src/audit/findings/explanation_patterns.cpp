// The explanations of one family of findings: patterns.
#include "audit/findings/explanation_families.h"

namespace route_router {
namespace {

constexpr Explanation kPatternExplanations[] = {
    {.code = "comma_in_pattern",
     .summary = "Flink CDC splits a pattern at every comma.",
     .help = "Spell the pattern without the comma.",
     .text = R"(
It does so before it reads the regex, so a comma in braces or brackets cuts the regex in two.

| Typed | Write |
|---|---|
| `\d{1,2}` | `\d\d?` |
| `[a,b]` | `[ab]` |
| `(a,b)`, up to 3.5 | `(a\|b)` |
| A comma in a name | `\x2c` |
)",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d{1,2}
    sink-table: ods.orders
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d\d?
    sink-table: ods.orders
$ route-audit pipeline.yaml
)"},

    {.code = "reversed_dot",
     .summary = "A pattern uses the separator as a wildcard.",
     .help = "Escape the dot where any character is meant.",
     .text = R"(
`shop.order.*` stops the job up to 3.5, which is an error. From 3.6 it matches only `shop.order`,
which is a warning. For all tables of `shop`, write `shop.\.*`.
)",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.order.*
    sink-table: ods.orders
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.order\.*
    sink-table: ods.orders
$ route-audit pipeline.yaml
)"},

    {.code = "loose_separator",
     .summary = "A pattern has a wildcard where the separator belongs.",
     .help = "Put a plain dot between the parts of an id.",
     .text = R"(
`shop\.*` matches nothing up to 3.5. From 3.6 it also matches the tables of `shop2`. Write
`shop.\.*`.

`\.` beside a separator, as in `shop.t\.x`, is taken to be meant. From 3.6, so are `\.*_log` and
`shop_\.*`, where the wildcard spans the separator.
)",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop\.orders
    sink-table: ods.orders
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders
    sink-table: ods.orders
$ route-audit pipeline.yaml
)"},

    {.code = "doubled_backslash",
     .summary = "A pattern asks for a backslash in a name.",
     .help = "Write single backslashes.",
     .text = R"(
Backslashes are doubled only in JSON and in YAML's double quotes. A doubled `\\.` is reported as
`reversed_dot`.
)",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\\d+
    sink-table: ods.orders
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ route-audit pipeline.yaml
)"},
};

}  // namespace

constinit const FindingFamily kPatternFamily = {
    .title = "Patterns",
    .introduction = R"(
In a table pattern, `.` separates the parts of an id, and `\.` is any character. These findings need
only the pipeline. They apply to a rule, to a transform, and to `tables` and `tables.exclude` unless
the source refuses the option. Their `details` have the `key`, and under that key the pattern with
every mistake mended. In a transform, those that are errors have the code `invalid_transform`.
)",
    .explanations = kPatternExplanations,
};

}  // namespace route_router

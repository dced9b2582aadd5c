// The explanations of one family of findings: the file and its options.
#include "audit/findings/explanation_families.h"

namespace route_router {
namespace {

constexpr Explanation kFileExplanations[] = {
    {.code = "pipeline_structure",
     .summary = "A block or a setting is misplaced, unknown or of the wrong shape.",
     .help = "Move or correct it as the hint says.",
     .text = R"(
The version refuses [the file's structure](flink-cdc.md#structure), so the job does not start.

- A block is misspelt or misplaced. The rules belong in a top-level list, `route`.
- A block is empty, or `pipeline` is missing, on a version that refuses that.
- `pipeline` has a value that Flink CDC refuses, such as an unknown `route-mode`.
- A function, a model or a list of schema changes is malformed.
- The source refuses `tables` or `tables.exclude`. For `postgres` and `sqlserver`, write
  `database.schema.table`, with one database.
)",
     .bad = R"(
$ cat pipeline.yaml
routes:
  - source-table: shop.orders_\d+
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

    {.code = "unknown_connector",
     .summary = "This version has no connector of that type.",
     .help = "Correct the type, or run a version that has it.",
     .text = R"(
It is an error if the type is a near miss of a known one, or
[needs a later version](flink-cdc.md#connectors-and-options). Letter case counts. Any other
type may be a vendor's: that is info, and its options are not checked.
)",
     .bad = R"(
$ cat pipeline.yaml
source:
  type: MySQL
  tables: shop.\.*
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
source:
  type: mysql
  tables: shop.\.*
$ route-audit pipeline.yaml
)"},

    {.code = "invalid_option",
     .summary = "A connector refuses an option, or a required one is missing.",
     .help = "Correct the option that the message names.",
     .text = R"(
The option is unknown on this version, has a value that the connector refuses, excludes another
option, or needs one. A required option is missed only in a [whole file](#incomplete_pipeline).
Where the connector would pass over an unknown option, the finding is `ignored_setting`.
)",
     .bad = R"(
$ cat pipeline.yaml
source:
  type: mysql
  tables: shop.\.*
  scan.startup.mode: latest
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
source:
  type: mysql
  tables: shop.\.*
  scan.startup.mode: latest-offset
$ route-audit pipeline.yaml
)"},

    {.code = "incomplete_pipeline",
     .summary = "The file is a fragment, or lacks a credential.",
     .help = "Audit the whole file to check that the job starts.",
     .text = R"(
A file is whole if its source has a `hostname`, and its sink an option besides `type` and `name`.
Only then are required options checked. A missing user name, password or access key is only info,
since it may be filled in later. A file with neither source nor sink is not reported. In SQL, a
`rules` value stored by route_router 0.1.0 gets this finding beside definitions, since it keeps no
transforms or options.
)",
     .bad = R"(
$ cat pipeline.yaml
source:
  type: mysql
  tables: shop.\.*
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
source:
  type: mysql
  tables: shop.\.*
  hostname: mysql.example.com
  username: cdc
  password: not-a-real-password
sink:
  type: kafka
  properties.bootstrap.servers: kafka.example.com:9092
$ route-audit pipeline.yaml
)"},

    {.code = "duplicate_key",
     .summary = "A key is given twice, and the first is lost.",
     .help = "Join the two, or remove the first.",
     .text = R"(
Flink CDC keeps the last one, and says nothing. A second `route` replaces all the rules above it,
and a rule without its dash repeats the keys of the rule above it.
)",
     .details = "`first_line`.",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
route:
  - source-table: shop.users
    sink-table: ods.users
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
  - source-table: shop.users
    sink-table: ods.users
$ route-audit pipeline.yaml
)"},

    {.code = "ignored_setting",
     .summary = "This version ignores a setting.",
     .help = "Remove it, or run a version that has it.",
     .text = R"(
The job starts, and does not do what the setting asks.

| Setting | Works |
|---|---|
| `tables.exclude`; `transform` | From 3.1 |
| Two parts of a pattern spelled alike, as in `\.*.\.*` | From 3.1.1; before, write `\.*.(?:\.*)` |
| `replace-symbol` | From 3.2 |
| A transform's `primary-keys` without a `projection` | From 3.2.1 |
| `scan.binlog.newly-added-table.enabled`; `converter-after-transform` | From 3.3 |
| `tables.exclude` for the binlog reader, where that follows new tables | From 3.4 |
| A `route-mode` other than the version's own; `table-options.delimiter` | From 3.6 |
| `$1` or `\$` in the sink | From 3.6, without `replace-symbol` |
| An unknown block, or key of a rule, transform or function | Never; from 3.6 it is an error |
| An unknown option of a connector | Never; from 3.2 it is mostly an `invalid_option` |
| A misspelt option under `pipeline`; a YAML alias; a list where text belongs, or the reverse | Never |
| A block or a rule in a further YAML document, after `---` | Never |

A comment such as `# Flink CDC 3.5` gets this warning too, in an audit for another version. Only
`# flink-cdc: 3.5`, on a line of its own, states the version.
)",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.\.*
    sink-table: ods.<>
    replace-symbol: <>
$ route-audit pipeline.yaml --version 3.1
)",
     .good = R"(
$ route-audit pipeline.yaml --version 3.2
)"},
};

}  // namespace

constinit const FindingFamily kFileFamily = {
    .title = "The file and its options",
    .introduction = R"(
These need only the pipeline. Their `details` have the `key` at fault and, where they apply, the
`block` that holds it and a `suggestion`.
)",
    .explanations = kFileExplanations,
};

}  // namespace route_router

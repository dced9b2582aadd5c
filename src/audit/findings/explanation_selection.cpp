// The explanations of one family of findings: what the source reads.
#include "audit/findings/explanation_families.h"

namespace route_router {
namespace {

constexpr Explanation kSelectionExplanations[] = {
    {.code = "nothing_selected",
     .summary = "The source selects no table.",
     .help = "Correct tables or tables.exclude, or the export.",
     .text = R"(
That stops the job, and is an error. With `scan.binlog.newly-added-table.enabled` the job waits for
tables, and it is a warning. No rule is reported as unused beside it.
)",
     .details = R"(
`tables`, the number of tables given. Where a slip or a view explains it, also `entry`, `example`,
`kind`, and the mended value of `tables` as `suggested`.
)",
     .bad = R"(
$ cat pipeline.yaml
source:
  type: mysql
  tables: shops.\.*
$ cat tables.txt
shop.orders_1
shop.orders_2
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat pipeline.yaml
source:
  type: mysql
  tables: shop.\.*
$ route-audit pipeline.yaml tables.txt
)"},

    {.code = "unused_selector",
     .summary = "An entry of a list of patterns matches nothing.",
     .help = "Correct the entry, or remove it.",
     .text = R"(
The list is `tables` or `sink.tableId-to-topic.mapping`. An entry of `tables.exclude` is reported
only if a slip explains it, so one that is a precaution is clean.

| Slip | Typed | Write |
|---|---|---|
| One keystroke | `biling.\.*` | `billing.\.*` |
| A part is missing | `shop.bill,member` | `shop.bill,shop.member` |
| Another syntax | `shop.t_*`, `shop.t_%`, `` `shop`.`t` `` | `shop.t_\.*`, `shop.t` |
| Another separator | `a.t;a.u`, `a.t\|a.u` | `a.t,a.u` |
| A space that [counts](flink-cdc.md#following-new-tables) | `a.t, a.u` | `a.t,a.u` |
| A mapping that names source tables | `shop.bill:bills` | `ods.bill:bills` |
| A view, foreign table or partitioned parent | `app.public.log` | Its tables, such as `app.public.log_\.*` |

A cure is offered only if it matches something that the list misses. A wildcard that also matches
views is clean.
)",
     .details = R"(
`key`, `entry`, `example`, `kind`, and under the key the whole value with every slip mended.
)",
     .bad = R"(
$ cat pipeline.yaml
source:
  type: mysql
  tables: shop.\.*,biling.\.*
$ cat tables.txt
shop.orders
billing.invoices
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat pipeline.yaml
source:
  type: mysql
  tables: shop.\.*,billing.\.*
$ route-audit pipeline.yaml tables.txt
)"},

    {.code = "later_tables",
     .summary = "Shards created later are not read until a restart.",
     .help = "Restart the job for them, or let the source follow new tables.",
     .text = R"(
`tables` would match a further shard, but the source lists its tables only when the job starts.
MySQL can [follow new tables](flink-cdc.md#following-new-tables). It is reported once for a
pipeline.
)",
     .details = "`family`.",
     .bad = R"(
$ cat pipeline.yaml
source:
  type: mysql
  tables: shop.orders_\d+
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ cat tables.txt
shop.orders_1
shop.orders_2
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat pipeline.yaml
source:
  type: mysql
  tables: shop.orders_\d+
  scan.binlog.newly-added-table.enabled: true
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ route-audit pipeline.yaml tables.txt
)"},

    {.code = "altered_id",
     .summary = "The source gives a table's rows under another id than its name.",
     .help = "Rename the table, or route the altered id.",
     .text = R"(
Some sources [replace unusual characters](flink-cdc.md#names-that-a-source-alters), so that
`public.订单` arrives as `public.__`. Rules then miss the table, or two tables meet. Leaving the table
out cures it too, and so does 3.5 or later for MySQL.
)",
     .details = "`emitted_id`; `other_table`, if that one's rows come under the same id.",
     .bad = R"(
$ cat pipeline.yaml
source:
  type: mysql
  tables: shop.\.*
$ cat tables.txt
shop.订单
$ route-audit pipeline.yaml tables.txt --version 3.4
)",
     .good = R"(
$ route-audit pipeline.yaml tables.txt --version 3.5
)"},

    {.code = "unread_statement",
     .summary = "A statement of a dump was not understood.",
     .help = "Check that table's definition, or dump the live database.",
     .text = R"(
The [dump](inputs.md#dumps-and-ddl) has a statement that would change a table, such as
`CREATE TABLE … AS SELECT`, or code that makes tables. The table keeps its name, and its columns and
key are not checked. It is also reported where a dump may be cut short, and where an export lacks
some columns of a table. For a dump given as `--existing`, it is reported only where a table may be
missing.
)",
     .details = "`line`. Like the finding's own line, it is a line of the dump.",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ cat tables.sql
CREATE TABLE shop.orders_1 (id BIGINT PRIMARY KEY);
CREATE TABLE shop.orders_2 AS SELECT * FROM shop.orders_1;
$ route-audit pipeline.yaml tables.sql
)",
     .good = R"(
$ cat tables.sql
CREATE TABLE shop.orders_1 (id BIGINT PRIMARY KEY);
CREATE TABLE shop.orders_2 LIKE shop.orders_1;
$ route-audit pipeline.yaml tables.sql
)"},
};

}  // namespace

constinit const FindingFamily kSelectionFamily = {
    .title = "What the source reads",
    .introduction = "These compare the source's options with [its tables](inputs.md#tables).",
    .explanations = kSelectionExplanations,
};

}  // namespace route_router

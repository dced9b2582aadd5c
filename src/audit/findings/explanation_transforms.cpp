// The explanations of one family of findings: transforms.
#include "audit/findings/explanation_families.h"

namespace route_router {
namespace {

constexpr Explanation kTransformExplanations[] = {
    {.code = "invalid_transform",
     .summary = "The version refuses a transform, or several conflict.",
     .help = "Correct the transform that the message names.",
     .text = R"(
Transforms conflict if they match one table and disagree on its columns.

| Typed | Write |
|---|---|
| `UPPER(name)` in a projection | `UPPER(name) AS name` |
| A reserved word as a name: `order`, `value`, `date` | `` `order` `` |
| `state == "new" && n > 1` | `state = 'new' AND n > 1` |
| `id IN (1, 2)`, where `id` is no INT | `id IN (CAST(1 AS BIGINT), CAST(2 AS BIGINT))` |
| `created > '2024-01-01 00:00:00'` in a filter | `created > TO_TIMESTAMP('2024-01-01 00:00:00')` |
| A function that the version lacks: `MD5(a)`, or `IFNULL(a, 0)` before 3.7 | A user-defined function, or `COALESCE(a, 0)` |
| `CAST(a AS DATE)` | `TO_DATE(a)` |
)",
     .details = "`column`, where one is at fault.",
     .bad = R"(
$ cat pipeline.yaml
transform:
  - source-table: shop.users
    projection: id, UPPER(name)
$ route-audit pipeline.yaml
)",
     .good = R"(
$ cat pipeline.yaml
transform:
  - source-table: shop.users
    projection: id, UPPER(name) AS name
$ route-audit pipeline.yaml
)"},

    {.code = "unused_transform",
     .summary = "A transform matches no selected table.",
     .help = "Correct its pattern, or remove it.",
     .text = R"(
A transform comes before the route rules, so it names the source tables and not their sink. Write
`.` between the parts of an id.
)",
     .bad = R"(
$ cat pipeline.yaml
transform:
  - source-table: ods.orders
    filter: id > 0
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
transform:
  - source-table: shop.orders_\d+
    filter: id > 0
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ route-audit pipeline.yaml tables.txt
)"},

    {.code = "shadowed_transform",
     .summary = "An earlier transform takes all the tables of this one.",
     .help = "Join the two, or narrow the earlier one.",
     .text = R"(
No row ever reaches the transform, or its `primary-keys` never count. From 3.6, a row that fails the
first transform's filter is dropped, and does not try the second.
)",
     .details = "`other_transform_no`.",
     .bad = R"(
$ cat pipeline.yaml
transform:
  - source-table: shop.orders
    filter: total < 10
  - source-table: shop.orders
    filter: total > 99
$ cat tables.txt
shop.orders
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat pipeline.yaml
transform:
  - source-table: shop.orders
    filter: total < 10 OR total > 99
$ route-audit pipeline.yaml tables.txt
)"},

    {.code = "transform_gap",
     .summary = "A transform misses some of the tables that share a sink.",
     .help = "Widen its pattern.",
     .text = R"(
The table does not get the key or the columns that a transform gives `other_table`. With
definitions, a transform that only makes one shard like the others is clean.
)",
     .details = R"(
`other_table`; `source-table`, a wider pattern, if one touches no other sink.
)",
     .bad = R"(
$ cat pipeline.yaml
transform:
  - source-table: shop.orders_\d
    projection: \*, __table_name__ AS shard
    primary-keys: shard, id
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ cat tables.txt
shop.orders_9
shop.orders_10
$ route-audit pipeline.yaml tables.txt
)",
     .good = R"(
$ cat pipeline.yaml
transform:
  - source-table: shop.orders_\d+
    projection: \*, __table_name__ AS shard
    primary-keys: shard, id
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ route-audit pipeline.yaml tables.txt
)"},

    {.code = "missing_column",
     .summary = "A projection, filter or key names a column that is not there.",
     .help = "Correct the name, or add the column.",
     .text = R"(
The source's chunk key counts too, and so does a projection that drops or renames the table's key.
Names are case-sensitive, and a key takes them as the projection gives them. Up to 3.3, a filter
does not see a projection's names.
)",
     .details = "`column`.",
     .bad = R"(
$ cat pipeline.yaml
transform:
  - source-table: shop.users
    projection: id, Name
$ cat tables.sql
CREATE TABLE shop.users (id BIGINT PRIMARY KEY, name TEXT);
$ route-audit pipeline.yaml tables.sql
)",
     .good = R"(
$ cat pipeline.yaml
transform:
  - source-table: shop.users
    projection: id, name
$ route-audit pipeline.yaml tables.sql
)"},

    {.code = "filter_type",
     .summary = "A comparison is always false or always true.",
     .help = "Cast the value to the column's type.",
     .text = R"(
Flink CDC compares with Java's `equals`, so `=` between two types is never true, and `<>` always is.
On MySQL's `tinyint(1)`, write `deleted = FALSE` for `deleted = 0`.
)",
     .details = "`column`.",
     .bad = R"(
$ cat pipeline.yaml
transform:
  - source-table: shop.users
    filter: id = 1
$ cat tables.sql
CREATE TABLE shop.users (id BIGINT PRIMARY KEY);
$ route-audit pipeline.yaml tables.sql
)",
     .good = R"(
$ cat pipeline.yaml
transform:
  - source-table: shop.users
    filter: id = CAST(1 AS BIGINT)
$ route-audit pipeline.yaml tables.sql
)"},
};

}  // namespace

constinit const FindingFamily kTransformFamily = {
    .title = "Transforms",
    .introduction = R"(
[Is this shard merge safe?](shard-merge.md) says which transform applies on each version. These
findings have no `rule_no`: their `details` have `transform_no`, from 1, and the `key` concerned.
Those on a table's own columns need [definitions](inputs.md#tables), such as a dump. For the rest, names
are enough.
)",
    .explanations = kTransformExplanations,
};

}  // namespace route_router

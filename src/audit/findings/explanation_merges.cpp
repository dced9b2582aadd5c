// The explanations of one family of findings: columns and keys.
#include "audit/findings/explanation_families.h"

namespace route_router {
namespace {

constexpr Explanation kMergeExplanations[] = {
    {.code = "no_primary_key",
     .summary = "The source or the sink refuses a table without a key.",
     .help = "Give the table a key, or do not select it.",
     .text = R"(
A UNIQUE key or index on plain columns counts as a key.

| Refused by | Cure, other than a key or leaving the table out |
|---|---|
| `mysql` and `postgres`, when they take a snapshot | For `mysql` from 3.2, `scan.incremental.snapshot.chunk.key-column` |
| `starrocks` and `hudi`; `doris` before 3.5, if the first column is a STRING | `primary-keys` in a transform |
)",
     .details = "`refused_by`, which is `source` or `sink`.",
     .bad = R"(
$ cat pipeline.yaml
source:
  type: mysql
  tables: shop.\.*
$ cat tables.sql
CREATE TABLE shop.events (id BIGINT);
$ route-audit pipeline.yaml tables.sql
)",
     .good = R"(
$ cat tables.sql
CREATE TABLE shop.events (id BIGINT PRIMARY KEY);
$ route-audit pipeline.yaml tables.sql
)"},

    {.code = "merge_columns",
     .summary = "Tables that share a sink differ in their columns.",
     .help = "Align the tables, or give them separate sinks.",
     .text = R"(
The table is compared with `other_table`, the first with the sink's most common columns. The message
says the worst that [then happens](shard-merge.md#what-a-merge-does) under the pipeline's
`schema.change.behavior`. It is an error if the job stops, and else a warning.

The order of columns does not count, nor do types that Flink CDC reads alike. `NOT NULL` counts only
where it does harm.
)",
     .details = R"(
`other_table`; `columns`, with `type` and `other_type` for each that differs.
)",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ cat tables.sql
CREATE TABLE shop.orders_1 (id BIGINT PRIMARY KEY, total INT);
CREATE TABLE shop.orders_2 (id BIGINT PRIMARY KEY, amount INT);
$ route-audit pipeline.yaml tables.sql
)",
     .good = R"(
$ cat tables.sql
CREATE TABLE shop.orders_1 (id BIGINT PRIMARY KEY, total INT);
CREATE TABLE shop.orders_2 (id BIGINT PRIMARY KEY, total INT);
$ route-audit pipeline.yaml tables.sql
)"},

    {.code = "merge_key",
     .summary = "Tables that share a sink differ in their primary keys.",
     .help = "Give them all the same key.",
     .text = R"(
The sink keeps the key of the table that arrives first. This table has no primary key, or not that
of `other_table`, the first with the sink's most common key; or a key column is NULL in every row.
It is an error if the sink would refuse that, and else a warning. A foreign table cannot declare a
key, and is passed over.
)",
     .details = "`key`, `other_key`, `other_table`.",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ cat tables.sql
CREATE TABLE shop.orders_1 (id BIGINT PRIMARY KEY, total INT);
CREATE TABLE shop.orders_2 (id BIGINT, total INT, PRIMARY KEY (id, total));
$ route-audit pipeline.yaml tables.sql
)",
     .good = R"(
$ cat tables.sql
CREATE TABLE shop.orders_1 (id BIGINT PRIMARY KEY, total INT);
CREATE TABLE shop.orders_2 (id BIGINT PRIMARY KEY, total INT);
$ route-audit pipeline.yaml tables.sql
)"},

    {.code = "key_collision",
     .summary = "A sink's key cannot tell its rows apart.",
     .help = "Key the sink by each table's own key and its name, with a transform.",
     .text = R"(
Rows with equal keys overwrite each other. It is a warning, once for each sink, if:

- tables share the sink, and the key's values are generated (AUTO_INCREMENT, serial, identity);
- the key has a name that does not suffice, or joins a name and a value without a separator;
- a transform's key [drops or blurs](shard-merge.md#which-keys-are-sound) the table's own, also in a
  sink with one table.

The hint has [one cure](shard-merge.md#3-apply-the-cure) for the whole pipeline, which
`--fix --unsafe-fixes` applies.

With [`--check-keys`](live-source.md) it is an error once real values collide, whatever the key.
Once they are proved distinct it is info, or gone if only its names gave cause for it.
)",
     .details = R"(
`key`, `other_table`, `lost_rows`; `lost_columns` are those of the table's own key that it drops or
blurs. The cure is in `yaml`, and as a list of rules in `transform`, with `<text>` for each quoted
text. One of over 4,000 bytes is only in the first finding.
`replaces` has the numbers of the transforms to remove, and `narrows` of those to keep off these
tables. `instruction` is the hint without the YAML; `new_block` is set if the file has no `transform:`.
)",
     .bad = R"(
$ cat pipeline.yaml
route:
  - source-table: shop.orders_\d+
    sink-table: ods.orders
$ cat tables.sql
CREATE TABLE shop.orders_1 (id BIGINT AUTO_INCREMENT PRIMARY KEY);
CREATE TABLE shop.orders_2 LIKE shop.orders_1;
$ route-audit pipeline.yaml tables.sql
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
$ route-audit pipeline.yaml tables.sql
)"},
};

}  // namespace

constinit const FindingFamily kMergeFamily = {
    .title = "Columns and keys",
    .introduction = R"(
These need [definitions](inputs.md#tables), such as a dump. They judge what each table delivers after its
transforms, and hold for any order in which the tables arrive. Tables that are
[one name downstream](flink-cdc.md#sinks) share a sink too.
)",
    .explanations = kMergeExplanations,
};

}  // namespace route_router

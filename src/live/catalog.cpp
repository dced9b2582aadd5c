#include "live/catalog.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::live {
namespace {

std::string id_part(std::string_view name) {
  return contains(name, ".") ? '"' + replace_all(name, "\"", "\"\"") + '"' : std::string(name);
}

CatalogTable table_named(std::string_view schema, std::string_view name) {
  return {std::string(schema), std::string(name), {id_part(schema) + "." + id_part(name)}};
}

// The columns of a primary key, by their positions in it.
using KeyColumns = std::map<int, std::string>;

std::vector<std::string> in_order(const KeyColumns& key) {
  std::vector<std::string> names;
  for (const auto& [position, name] : key) names.push_back(name);
  return names;
}

// A row for each column, or one row for a table without columns. It locks no table.
//
// Shards often have a type of their own each, so such a type is known by its bare name. Tables that
// draw on one sequence, as partitions do, do not count their values themselves.
constexpr std::string_view kPostgresColumns = R"sql(
WITH RECURSIVE domains (oid, base, typmod) AS (
  SELECT oid, typbasetype, typtypmod FROM pg_type WHERE typtype = 'd'
  UNION ALL
  SELECT d.oid, t.typbasetype, t.typtypmod
  FROM domains AS d JOIN pg_type AS t ON t.oid = d.base AND t.typtype = 'd'
), bases AS (
  SELECT d.* FROM domains AS d JOIN pg_type AS t ON t.oid = d.base AND t.typtype <> 'd'
), draws (relid, attnum, sequence) AS (
  SELECT f.adrelid, f.adnum::int, d.refobjid
  FROM pg_depend AS d JOIN pg_attrdef AS f ON f.oid = d.objid
  WHERE d.classid = 'pg_attrdef'::regclass AND d.refclassid = 'pg_class'::regclass
  UNION ALL
  SELECT refobjid, refobjsubid, objid FROM pg_depend
  WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass AND deptype = 'i'
), counters AS (
  SELECT DISTINCT min(relid) AS relid, unnest(array_agg(attnum)) AS attnum
  FROM draws JOIN pg_sequence ON seqrelid = sequence
  GROUP BY sequence HAVING min(relid) = max(relid)
)
SELECT n.nspname, c.relname, c.relkind, c.relispartition, a.attname,
       CASE WHEN t.typnamespace = 'pg_catalog'::regnamespace
              THEN format_type(t.oid, coalesce(b.typmod, a.atttypmod))
            WHEN e.oid IS NOT NULL THEN e.typname::text || '[]'
            ELSE t.typname::text END,
       a.attnotnull, g.relid IS NOT NULL, array_position(k.conkey, a.attnum)
FROM pg_class AS c
JOIN pg_namespace AS n ON n.oid = c.relnamespace
LEFT JOIN pg_constraint AS k ON k.conrelid = c.oid AND k.contype = 'p'
LEFT JOIN pg_attribute AS a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN bases AS b ON b.oid = a.atttypid
LEFT JOIN pg_type AS t ON t.oid = coalesce(b.base, a.atttypid)
LEFT JOIN pg_type AS e ON e.oid = t.typelem
LEFT JOIN counters AS g ON g.relid = a.attrelid AND g.attnum = a.attnum
)sql";

// The same condition as in the view route_catalog.
constexpr std::string_view kPostgresUserTables = R"sql(
c.relkind IN ('r', 'f') AND c.relpersistence <> 't'
AND n.nspname <> 'information_schema' AND NOT starts_with(n.nspname, 'pg_')
AND NOT EXISTS (
  SELECT FROM pg_depend AS d
  WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')
)sql";

schema::Kind postgres_kind(std::string_view relkind, bool is_partition) {
  if (relkind == "f") return schema::Kind::kRemoteTable;
  if (relkind == "p") return schema::Kind::kPartitionedTable;
  if (relkind != "r") return schema::Kind::kView;
  return is_partition ? schema::Kind::kPartition : schema::Kind::kTable;
}

void read_postgres(Connection& connection, std::string_view condition,
                   const TableHandler& on_table) {
  enum { kSchema, kTable, kKind, kPartition, kColumn, kType, kNotNull, kGenerated, kKeyPosition };
  std::optional<CatalogTable> table;
  schema::Shape shape;
  KeyColumns key;
  const auto finish_table = [&] {
    if (!table) return;
    shape.dialect = schema::Dialect::kPostgres;
    // A foreign table cannot declare the key that the table behind it has.
    if (table->definition.kind != schema::Kind::kRemoteTable) shape.primary_key = in_order(key);
    table->definition.shape = std::exchange(shape, {});
    key.clear();
    on_table(*table);
  };
  const auto on_row = [&](Row row) {
    if (!table || table->schema != row[kSchema] || table->name != row[kTable]) {
      finish_table();
      table = table_named(row[kSchema], row[kTable]);
      table->definition.kind = postgres_kind(row[kKind], row[kPartition] == "t");
    }
    if (row[kColumn].empty()) return;
    shape.columns.push_back({.name = std::string(row[kColumn]),
                             .type = std::string(row[kType]),
                             .nullable = row[kNotNull] != "t",
                             .generated = row[kGenerated] == "t"});
    if (!row[kKeyPosition].empty()) key[std::stoi(std::string(row[kKeyPosition]))] = row[kColumn];
  };
  connection.query(std::string(kPostgresColumns) + "WHERE " + std::string(condition) +
                       " ORDER BY c.oid, a.attnum",
                   on_row, kNoDeadline);
  finish_table();
}

constexpr std::string_view kMySqlUserTables = R"sql(
(TABLE_SCHEMA = DATABASE() OR DATABASE() IS NULL)
AND CAST(TABLE_SCHEMA AS BINARY) NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
)sql";

// The views of information_schema are joined here. The server would join them slowly, and would
// take two names that differ in letter case for one.
void read_mysql(Connection& connection, const TableHandler& on_table) {
  using Name = std::pair<std::string, std::string>;
  const auto select = [&](const std::string& what, const std::string& rest, const RowHandler& on) {
    connection.query(
        "SELECT TABLE_SCHEMA, TABLE_NAME" + what + " WHERE " + std::string(kMySqlUserTables) + rest,
        on, kNoDeadline);
  };

  std::map<Name, KeyColumns> waiting;  // the tables whose columns have not come yet
  select(" FROM information_schema.TABLES", "AND TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED')",
         [&](Row row) { waiting[Name(row[0], row[1])]; });
  select(", SEQ_IN_INDEX, COLUMN_NAME FROM information_schema.STATISTICS",
         "AND INDEX_NAME = 'PRIMARY'", [&](Row row) {
           const auto found = waiting.find(Name(row[0], row[1]));
           if (found != waiting.end()) found->second[std::stoi(std::string(row[2]))] = row[3];
         });

  Name current;
  schema::Shape shape;
  const auto finish_table = [&] {
    if (const auto node = waiting.extract(current)) {
      CatalogTable table = table_named(current.first, current.second);
      shape.primary_key = in_order(node.mapped());
      table.definition.shape = std::move(shape);
      on_table(table);
    }
    shape = {};
  };
  select(", COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, EXTRA FROM information_schema.COLUMNS",
         "ORDER BY CAST(TABLE_SCHEMA AS BINARY), CAST(TABLE_NAME AS BINARY), ORDINAL_POSITION",
         [&](Row row) {
           if (current.first != row[0] || current.second != row[1]) {
             finish_table();
             current = Name(row[0], row[1]);
           }
           shape.columns.push_back({.name = std::string(row[2]),
                                    .type = std::string(row[3]),
                                    .nullable = row[4] == "YES",
                                    .generated = contains(row[5], "auto_increment")});
         });
  finish_table();
  // An account may have a right on a table that does not show it the columns.
  for (const auto& [name, key] : waiting) {
    poll_interrupt();
    on_table(table_named(name.first, name.second));
  }
}

}  // namespace

void for_each_table(Connection& connection, const TableHandler& on_table) {
  if (connection.dialect() == schema::Dialect::kMySql) {
    read_mysql(connection, on_table);
  } else {
    read_postgres(connection, kPostgresUserTables, on_table);
  }
}

inventory::Inventory read_catalog(Connection& connection) {
  inventory::InventoryBuilder builder;
  connection.in_snapshot([&] {
    for_each_table(connection, [&](const CatalogTable& table) { builder.add(table.definition); });
  });
  inventory::Inventory inventory = std::move(builder).finish();
  inventory.caveats.push_back("The tables were read from " + connection.description() + ".");
  if (connection.dialect() == schema::Dialect::kMySql) {
    inventory.caveats.back() += " An account sees only the tables that it has rights on.";
  }
  return inventory;
}

std::optional<schema::Definition> read_definition(Connection& connection, std::uint32_t oid) {
  std::optional<schema::Definition> definition;
  connection.in_snapshot([&] {
    read_postgres(connection,
                  "c.relkind IN ('r', 'f', 'p', 'v', 'm') AND c.oid = " + std::to_string(oid),
                  [&](const CatalogTable& table) { definition = table.definition; });
  });
  return definition;
}

}  // namespace route_router::live

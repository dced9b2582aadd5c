#include "tables/live/catalog.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/ddl_spelling.h"

namespace route_router::live {
namespace {

// The columns of a primary key, by their positions in it.
using KeyColumns = std::map<int, std::string>;

std::vector<std::string> in_order(const KeyColumns& key) {
  std::vector<std::string> names;
  for (const auto& [position, name] : key) names.push_back(name);
  return names;
}

// A row for each column, or one row for a table without columns. It locks no table.
//
// A domain gives its base type. Shards often have a type of their own each, so such a type is known
// by its bare name. A column is generated if it draws on a sequence that no other table uses.
// A partition's rows take the identity or the sequence of its root, `top`. Without a table's OID,
// pg_get_expr takes no lock. The CASEs on pg_depend leave the planner only the right index:
// with stale statistics it would take the other, and quadratic time.
// A default is not spelled if its function or type was dropped since the snapshot, as that would
// fail.
constexpr std::string_view kPostgresColumns = R"sql(
WITH defaults AS NOT MATERIALIZED (
  SELECT adrelid, adnum, CASE WHEN NOT EXISTS (
    SELECT FROM pg_depend
    WHERE classid = 'pg_attrdef'::regclass AND objid = own.oid
      AND CASE WHEN refclassid <> 'pg_class'::regclass
               THEN pg_describe_object(refclassid, refobjid, 0) IS NULL END
    OFFSET 0) THEN pg_get_expr(adbin, 0) END AS text
  FROM pg_attrdef AS own)
SELECT n.nspname, c.relname, c.relkind, c.relispartition, a.attname,
  CASE WHEN declared.typnamespace = 'pg_catalog'::regnamespace
       THEN format_type(a.atttypid, a.atttypmod)
       ELSE (
         WITH RECURSIVE bases (oid, typmod) AS (
           SELECT a.atttypid, a.atttypmod
           UNION ALL
           SELECT t.typbasetype, t.typtypmod FROM bases JOIN pg_type AS t USING (oid)
           WHERE t.typtype = 'd')
         SELECT CASE WHEN t.typnamespace = 'pg_catalog'::regnamespace THEN spelled
                     ELSE coalesce(e.typname, t.typname)::text
                          || substr(spelled, length(format_type(coalesce(e.oid, t.oid), NULL)) + 1)
                END
         FROM bases JOIN pg_type AS t USING (oid)
         LEFT JOIN pg_type AS e ON e.oid = t.typelem AND e.typarray = t.oid
         CROSS JOIN format_type(t.oid, bases.typmod) AS spelled
         WHERE t.typtype <> 'd') END,
  a.attnotnull OR declared.typnotnull,
  CASE WHEN a.attidentity <> '' THEN true
       WHEN a.atthasdef THEN (
         SELECT bool_or((
           SELECT true FROM pg_depend AS other
           WHERE other.refclassid = 'pg_class'::regclass AND other.refobjid = d.refobjid
             AND CASE WHEN other.classid = 'pg_attrdef'::regclass
                      THEN (SELECT adrelid FROM pg_attrdef WHERE oid = other.objid) <> c.oid END
           ORDER BY other.refobjsubid LIMIT 1) IS NULL)
         FROM pg_depend AS d
         WHERE d.classid = 'pg_attrdef'::regclass
           AND d.objid = (SELECT oid FROM pg_attrdef WHERE adrelid = c.oid AND adnum = a.attnum)
           AND CASE WHEN d.refclassid = 'pg_class'::regclass
                    THEN (SELECT relkind FROM pg_class WHERE oid = d.refobjid) = 'S' END) END,
  array_position(coalesce(k.conkey, u.columns), a.attnum), k.oid IS NOT NULL,
  c.relpersistence, c.relreplident,
  CASE WHEN a.atthasdef AND a.attgenerated = '' THEN (
    SELECT text FROM defaults WHERE adrelid = c.oid AND adnum = a.attnum) END,
  CASE WHEN c.relispartition OR c.relkind = 'p' THEN (
    SELECT CASE WHEN top.attidentity <> '' THEN (
             SELECT format('nextval(%L)', objid::regclass) FROM pg_depend
             WHERE refclassid = 'pg_class'::regclass AND refobjid = top.attrelid
               AND refobjsubid = top.attnum AND deptype = 'i'
               AND CASE WHEN classid = 'pg_class'::regclass THEN true END LIMIT 1)
           WHEN top.atthasdef AND top.attgenerated = '' THEN (
             SELECT text FROM defaults
             WHERE adrelid = top.attrelid AND adnum = top.attnum) END
    FROM pg_attribute AS top
    WHERE top.attrelid = (
        WITH RECURSIVE above (oid, depth) AS (
          SELECT c.oid, 0
          UNION ALL
          SELECT inhparent, depth + 1 FROM above JOIN pg_inherits ON inhrelid = above.oid)
        SELECT oid FROM above ORDER BY depth DESC LIMIT 1)
      AND top.attname = a.attname
      AND (c.relispartition OR c.relhassubclass)) END,
  CASE WHEN declared.typnamespace <> 'pg_catalog'::regnamespace
        AND declared.typtype IN ('e', 'c', 'r') THEN declared.typtype = 'e' END
FROM pg_class AS c
JOIN pg_namespace AS n ON n.oid = c.relnamespace
LEFT JOIN pg_constraint AS k ON k.conrelid = c.oid AND k.contype = 'p'
LEFT JOIN LATERAL (
  SELECT (i.indkey::int2[])[0:i.indnkeyatts - 1] AS columns
  FROM pg_index AS i
  WHERE k.oid IS NULL AND i.indrelid = c.oid AND i.indisunique AND i.indexprs IS NULL
  ORDER BY (SELECT relname FROM pg_class WHERE oid = i.indexrelid) LIMIT 1) AS u ON true
LEFT JOIN pg_attribute AS a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN pg_type AS declared ON declared.oid = a.atttypid
)sql";

// The tables of the view route_catalog, and the views and partitioned parents beside them.
constexpr std::string_view kPostgresUserTables = R"sql(
c.relkind IN ('r', 'f', 'p', 'v', 'm') AND c.relpersistence <> 't'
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
  enum {
    kSchema,
    kTable,
    kKind,
    kPartition,
    kColumn,
    kType,
    kNotNull,
    kGenerated,
    kKeyPosition,
    kHasPrimaryKey,
    kPersistence,
    kReplicaIdentity,
    kDefault,
    kRootDefault,
    kIsEnum
  };
  const inventory::Session names(schema::Dialect::kPostgres);
  TableName table;
  connection.query(
      "SELECT current_database()", [&](Row row) { table.database = row[0]; }, kNoDeadline);
  schema::Kind kind = schema::Kind::kTable;
  schema::Shape shape;
  KeyColumns key;
  bool has_primary_key = false;
  const auto finish_table = [&] {
    if (table.name.empty()) return;
    shape.dialect = schema::Dialect::kPostgres;
    // A foreign table cannot declare the key that the table behind it has.
    if (kind != schema::Kind::kRemoteTable) {
      shape.primary_key.emplace();
      (has_primary_key ? *shape.primary_key : shape.unique_key) = in_order(key);
    }
    on_table(table, {table.id(), kind, std::exchange(shape, {})});
    key.clear();
  };
  const auto on_row = [&](Row row) {
    if (table.schema != row[kSchema] || table.name != row[kTable]) {
      finish_table();
      table.schema = row[kSchema];
      table.name = row[kTable];
      kind = postgres_kind(row[kKind], row[kPartition] == "t");
      has_primary_key = row[kHasPrimaryKey] == "t";
      if (schema::holds_rows(kind)) {
        shape.logging = {row[kPersistence] == "p",
                         schema::replica_identity_of(row[kReplicaIdentity])};
      }
    }
    if (row[kColumn].empty()) return;
    schema::Column column = {.name = std::string(row[kColumn]),
                             .type = std::string(row[kType]),
                             .nullable = row[kNotNull] != "t"};
    if (!row[kIsEnum].empty()) column.is_enum = row[kIsEnum] == "t";
    schema::Column in_root;
    inventory::set_listed_default(column, row[kDefault], "", names);
    inventory::set_listed_default(in_root, row[kRootDefault], "", names);
    column.generated = row[kGenerated] == "t" && in_root.sequence.empty();
    if (column.generated || !in_root.sequence.empty()) column.sequence = in_root.sequence;
    shape.columns.push_back(std::move(column));
    if (!row[kKeyPosition].empty()) key[integer_in(row[kKeyPosition])] = row[kColumn];
  };
  connection.query(fmt::format("{}WHERE {} ORDER BY c.oid, a.attnum", kPostgresColumns, condition),
                   on_row, kNoDeadline);
  finish_table();
}

// The condition that picks the tables to read from a view of information_schema.
std::string mysql_user_tables(Connection& connection) {
  bool reads_all = true;
  connection.query(
      "SELECT DATABASE()", [&](Row row) { reads_all = row[0] == kAllMySqlDatabases; }, kNoDeadline);
  return reads_all ? "CAST(TABLE_SCHEMA AS BINARY) NOT IN "
                     "('information_schema', 'mysql', 'performance_schema', 'sys')"
                   : "TABLE_SCHEMA = DATABASE()";
}

// A table's primary key, or else the first of its unique indexes.
struct MySqlKey {
  void add(std::string_view index_name, int position, std::string_view column) {
    if (index.empty() || (index_name == "PRIMARY" && index != index_name)) {
      *this = {std::string(index_name), {}};
    }
    if (index == index_name) columns[position] = column;
  }

  std::string index;
  KeyColumns columns;
};

// The columns of one table, as they come.
struct MySqlColumns {
  // An account with rights on single columns sees only those. Unset where that shows.
  std::optional<schema::Shape> shape_with(const MySqlKey& key) {
    const std::vector<std::string> names = in_order(key.columns);
    const auto is_seen = [&](const std::string& name) {
      return std::ranges::count(seen, name, &schema::Column::name) > 0;
    };
    if (last_position > seen.size() || (has_key && names.empty()) ||
        !std::ranges::all_of(names, is_seen)) {
      return std::nullopt;
    }
    schema::Shape shape = {schema::Dialect::kMySql, std::move(seen), std::vector<std::string>()};
    if (key.index == "PRIMARY") {
      shape.primary_key = names;
    } else {
      shape.unique_key = names;
    }
    return shape;
  }

  std::vector<schema::Column> seen;
  std::size_t last_position = 0;
  bool has_key = false;
};

// The views of information_schema are joined here. The server would join them slowly, and would
// take two names that differ in letter case for one.
void read_mysql(Connection& connection, const TableHandler& on_table) {
  using Name = std::pair<std::string, std::string>;
  const std::string user_tables = mysql_user_tables(connection);
  const auto select = [&](const std::string& what, const std::string& rest, const RowHandler& on) {
    connection.query(
        fmt::format("SELECT TABLE_SCHEMA, TABLE_NAME, {} WHERE {} {}", what, user_tables, rest), on,
        kNoDeadline);
  };

  std::map<Name, MySqlKey> waiting;  // the tables whose columns have not come yet
  select("TABLE_TYPE FROM information_schema.TABLES",
         "AND TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED', 'VIEW')", [&](Row row) {
           const TableName table = {std::string(row[0]), std::string(row[1])};
           if (row[2] == "VIEW") {
             on_table(table, {table.id(), schema::Kind::kView});
           } else {
             waiting[Name(table.schema, table.name)];
           }
         });
  select("INDEX_NAME, SEQ_IN_INDEX, COLUMN_NAME FROM information_schema.STATISTICS",
         "AND NON_UNIQUE = 0 AND COLUMN_NAME IS NOT NULL", [&](Row row) {
           const auto found = waiting.find(Name(row[0], row[1]));
           if (found != waiting.end()) found->second.add(row[2], integer_in(row[3]), row[4]);
         });

  Name current;
  MySqlColumns columns;
  inventory::Session names(schema::Dialect::kMySql);
  // A table that draws on one of MariaDB's sequences waits until all its users are known.
  std::vector<std::pair<TableName, schema::Shape>> with_sequence;
  inventory::SequenceUsers sequences;
  const auto finish_table = [&] {
    MySqlColumns read = std::exchange(columns, {});
    const auto node = waiting.extract(current);
    if (!node) return;
    const TableName table = {current.first, current.second};
    bool has_sequence = false;
    for (const schema::Column& column : read.seen) {
      if (column.sequence.empty()) continue;
      sequences.add(column.sequence, waiting.size());  // a number that no other table gets
      has_sequence = true;
    }
    std::optional<schema::Shape> shape = read.shape_with(node.mapped());
    if (shape && has_sequence) {
      with_sequence.emplace_back(table, std::move(*shape));
    } else {
      on_table(table, {table.id(), schema::Kind::kTable, std::move(shape)});
    }
  };
  enum { kSchema, kTable, kColumn, kType, kNullable, kExtra, kKey, kPosition, kDefault };
  select(
      "COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, EXTRA, COLUMN_KEY, ORDINAL_POSITION, COLUMN_DEFAULT "
      "FROM information_schema.COLUMNS",
      "ORDER BY CAST(TABLE_SCHEMA AS BINARY), CAST(TABLE_NAME AS BINARY), ORDINAL_POSITION",
      [&](Row row) {
        if (current.first != row[kSchema] || current.second != row[kTable]) {
          finish_table();
          current = Name(row[kSchema], row[kTable]);
          names.database = row[kSchema];
        }
        columns.seen.push_back({.name = std::string(row[kColumn]),
                                .type = std::string(row[kType]),
                                .nullable = row[kNullable] == "YES",
                                .generated = contains(row[kExtra], "auto_increment")});
        inventory::set_listed_default(columns.seen.back(), row[kDefault], row[kExtra], names);
        columns.has_key |= row[kKey] == "PRI";
        columns.last_position = integer_in(row[kPosition]);
      });
  finish_table();
  for (auto& [table, shape] : with_sequence) {
    for (schema::Column& column : shape.columns) sequences.resolve(column);
    on_table(table, {table.id(), schema::Kind::kTable, std::move(shape)});
  }
  // An account may have a right on a table that shows it no column.
  for (const auto& [name, key] : waiting) {
    poll_interrupt();
    const TableName table = {name.first, name.second};
    on_table(table, {table.id()});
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
    for_each_table(connection,
                   [&](const TableName&, const schema::Definition& table) { builder.add(table); });
  });
  inventory::Inventory inventory = std::move(builder).finish();
  inventory.caveats.push_back(
      fmt::format("The tables were read from {}.", connection.description()));
  if (connection.dialect() == schema::Dialect::kMySql) {
    inventory.caveats.back() +=
        " An account sees only the tables that it has rights on, and likewise their columns.";
  }
  return inventory;
}

std::optional<schema::Definition> read_definition(Connection& connection, std::uint32_t oid) {
  std::optional<schema::Definition> definition;
  connection.in_snapshot([&] {
    read_postgres(connection,
                  fmt::format("c.relkind IN ('r', 'f', 'p', 'v', 'm') AND c.oid = {}", oid),
                  [&](const TableName&, const schema::Definition& table) { definition = table; });
  });
  return definition;
}

std::vector<schema::Definition> read_definitions(Connection& connection,
                                                 const std::vector<std::uint32_t>& oids) {
  std::vector<schema::Definition> definitions;
  if (oids.empty()) return definitions;
  std::string list;
  for (const std::uint32_t oid : oids) list += fmt::format(",{}", oid);
  connection.in_snapshot([&] {
    read_postgres(
        connection,
        fmt::format("c.oid = ANY ('{{{}}}'::oid[]) AND {}", list.substr(1), kPostgresUserTables),
        [&](const TableName&, const schema::Definition& table) { definitions.push_back(table); });
  });
  return definitions;
}

std::vector<ListedTable> list_tables(Connection& connection) {
  std::vector<ListedTable> tables;
  const auto on_row = [&](Row row) {
    tables.push_back({static_cast<std::uint32_t>(std::stoul(std::string(row[0]))),
                      inventory::join_id({row[1], row[2]}), postgres_kind(row[3], row[4] == "t")});
  };
  connection.in_snapshot([&] {
    connection.query(
        fmt::format("SELECT c.oid, nspname, relname, relkind, relispartition FROM pg_class AS c "
                    "JOIN pg_namespace AS n ON n.oid = relnamespace WHERE {}",
                    kPostgresUserTables),
        on_row, kNoDeadline);
  });
  return tables;
}

}  // namespace route_router::live

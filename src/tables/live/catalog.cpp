#include "tables/live/catalog.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "tables/inventory/ddl_spelling.h"

namespace route_router::live {
namespace {

// None of the queries on PostgreSQL locks a table. Those with a {} take arrays, and give the place
// in them, from 1, of what a row is about. Each OFFSET 0, and each CASE on pg_depend, leaves the
// planner only the right index: with stale statistics it would take another way, and quadratic
// time.

// The last two columns are the other unique keys, and the root of a tree of partitions.
constexpr std::string_view kPostgresRelations = R"sql(
SELECT c.oid, n.nspname, c.relname, c.relkind, c.relispartition, c.relpersistence, c.relreplident,
  k.oid IS NOT NULL,
  coalesce(k.conkey, (
    SELECT (i.indkey::int2[])[0:i.indnkeyatts - 1] FROM pg_index AS i
    WHERE i.indrelid = c.oid AND i.indisunique AND i.indexprs IS NULL
    ORDER BY (SELECT relname FROM pg_class WHERE oid = i.indexrelid) LIMIT 1)),
  (SELECT string_agg((i.indkey::int2[])[0:i.indnkeyatts - 1]::text, ' ') FROM pg_index AS i
   WHERE i.indrelid = c.oid AND i.indisunique AND NOT i.indisprimary AND i.indisvalid
     AND i.indexprs IS NULL AND i.indpred IS NULL),
  CASE WHEN c.relispartition OR c.relkind = 'p' AND c.relhassubclass THEN (
    WITH RECURSIVE above (oid, depth) AS (
      SELECT c.oid, 0
      UNION ALL
      SELECT inhparent, depth + 1 FROM above JOIN pg_inherits ON inhrelid = above.oid)
    SELECT oid FROM above ORDER BY depth DESC LIMIT 1) END
FROM pg_class AS c
JOIN pg_namespace AS n ON n.oid = c.relnamespace
LEFT JOIN pg_constraint AS k ON k.conrelid = c.oid AND k.contype = 'p'
WHERE {} ORDER BY c.oid)sql";

// Of tables. Types and defaults repeat, so they come as they are stored, and each is spelled once.
constexpr std::string_view kPostgresColumns = R"sql(
SELECT place, a.* FROM unnest({}::oid[]) WITH ORDINALITY AS asked (relid, place), LATERAL (
  SELECT attnum, attname, atttypid::int8, atttypmod, attnotnull, attidentity <> '',
    CASE WHEN atthasdef AND attgenerated = '' THEN (
      SELECT adbin FROM pg_attrdef WHERE adrelid = relid AND adnum = attnum) END
  FROM pg_attribute WHERE attrelid = relid AND attnum > 0 AND NOT attisdropped OFFSET 0) AS a)sql";

// Of types and their modifiers. A domain gives its base type. Shards often have a type of their own
// each, so such a type is known by its bare name.
constexpr std::string_view kPostgresTypes = R"sql(
SELECT place,
  CASE WHEN declared.typnamespace = 'pg_catalog'::regnamespace THEN format_type(typid, modifier)
       ELSE (
         WITH RECURSIVE bases (oid, typmod) AS (
           SELECT typid, modifier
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
  declared.typnotnull,
  CASE WHEN declared.typnamespace <> 'pg_catalog'::regnamespace
        AND declared.typtype IN ('e', 'c', 'r') THEN declared.typtype = 'e' END
FROM ROWS FROM (unnest({}::oid[]), unnest({}::int4[]))
  WITH ORDINALITY AS asked (typid, modifier, place),
  LATERAL (SELECT * FROM pg_type WHERE oid = typid OFFSET 0) AS declared)sql";

// Of tables and column numbers: the default, and whether it draws on a sequence that no other table
// uses. It is not spelled if its function or type was dropped since the snapshot, as that would
// fail. Without a table's OID, pg_get_expr takes no lock.
constexpr std::string_view kPostgresDefaults = R"sql(
SELECT place, CASE WHEN is_broken IS NOT TRUE THEN pg_get_expr(adbin, 0) END, has_own_sequence
FROM ROWS FROM (unnest({}::oid[]), unnest({}::int2[]))
  WITH ORDINALITY AS asked (relid, number, place),
  LATERAL (SELECT oid, adbin FROM pg_attrdef WHERE adrelid = relid AND adnum = number OFFSET 0) AS own,
  LATERAL (
    SELECT bool_or(CASE WHEN d.refclassid <> 'pg_class'::regclass
                        THEN pg_describe_object(d.refclassid, d.refobjid, 0) IS NULL END),
           bool_or(CASE WHEN d.refclassid = 'pg_class'::regclass AND d.refobjsubid = 0 THEN (
             SELECT relkind = 'S' AND (
               SELECT true FROM pg_depend AS other
               WHERE other.refclassid = 'pg_class'::regclass AND other.refobjid = d.refobjid
                 AND CASE WHEN other.classid = 'pg_attrdef'::regclass AND other.objid <> own.oid
                          THEN (SELECT adrelid FROM pg_attrdef WHERE oid = other.objid) <> relid END
               ORDER BY other.refobjsubid LIMIT 1) IS NULL
             FROM pg_class WHERE oid = d.refobjid) END)
    FROM pg_depend AS d WHERE d.classid = 'pg_attrdef'::regclass AND d.objid = own.oid
  ) AS uses (is_broken, has_own_sequence))sql";

// Of tables: their identity columns, each with a default that would do the same.
constexpr std::string_view kPostgresIdentities = R"sql(
SELECT relid, refobjsubid, format('nextval(%L)', objid::regclass)
FROM unnest({}::oid[]) AS relid, LATERAL (
  SELECT objid, refobjsubid FROM pg_depend
  WHERE refclassid = 'pg_class'::regclass AND refobjid = relid AND refobjsubid > 0 AND deptype = 'i'
    AND CASE WHEN classid = 'pg_class'::regclass THEN true END OFFSET 0) AS d)sql";

// The tables of the view route_catalog, and the views and partitioned parents beside them.
constexpr std::string_view kPostgresUserTables = R"sql(
c.relkind IN ('r', 'f', 'p', 'v', 'm') AND c.relpersistence <> 't'
AND n.nspname <> 'information_schema' AND NOT starts_with(n.nspname, 'pg_')
AND NOT EXISTS (
  SELECT FROM pg_depend AS d
  WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')
)sql";

// 0 for NULL.
std::uint32_t oid_in(std::string_view cell) { return integer_in<std::uint32_t>(cell); }

schema::Kind postgres_kind(std::string_view relkind, bool is_partition) {
  if (relkind == "f") return schema::Kind::kRemoteTable;
  if (relkind == "p") return schema::Kind::kPartitionedTable;
  if (relkind != "r") return schema::Kind::kView;
  return is_partition ? schema::Kind::kPartition : schema::Kind::kTable;
}

// Integers, as a query takes them.
class SqlArray {
 public:
  void add(std::string_view number) { items_.append(items_.empty() ? "" : ",") += number; }
  std::string literal() const { return "'{" + items_ + "}'"; }

 private:
  std::string items_;
};

struct PostgresTable {
  TableName name;
  schema::Kind kind;
  schema::Logging logging;
  bool has_primary_key;
  std::string key;         // the numbers of its columns, as in {2,1}
  std::string other_keys;  // each like that, with spaces between them
  std::uint32_t root;      // 0 outside a tree of partitions
};

// The columns of some tables, and of the roots of their partitions.
class PostgresColumns {
 public:
  PostgresColumns(Connection& connection, std::span<const PostgresTable> tables)
      : connection_(connection) {
    std::vector<std::uint32_t> oids;
    SqlArray roots;
    for (const PostgresTable& table : tables) oids.push_back(table.name.oid);
    for (const PostgresTable& table : tables) {
      if (table.root == 0 || !place_of_root_.emplace(table.root, oids.size()).second) continue;
      oids.push_back(table.root);
      roots.add(std::to_string(table.root));
    }
    read_attributes(oids);
    if (!place_of_root_.empty()) read_identities(roots);
  }

  // `place` is the table's among those that were given.
  schema::Shape shape_of(const PostgresTable& table, std::size_t place) const {
    schema::Shape shape = {.dialect = schema::Dialect::kPostgres, .logging = table.logging};
    const std::vector<Attribute>& attributes = attributes_[place];
    shape.columns.reserve(attributes.size());
    for (const Attribute& attribute : attributes) shape.columns.push_back(column_of(attribute));
    if (table.root != 0) take_sequences(attributes_[place_of_root_.at(table.root)], shape);
    // A foreign table cannot declare the key that the table behind it has.
    if (table.kind == schema::Kind::kRemoteTable) return shape;
    shape.primary_key.emplace();
    if (table.key.empty()) return shape;
    (table.has_primary_key ? *shape.primary_key : shape.unique_key) =
        names_in(table.key, attributes);
    if (!table.has_primary_key || table.other_keys.empty()) return shape;
    std::set<std::vector<std::string>> others;
    for (const std::string_view key : split(table.other_keys, ' ')) {
      others.insert(names_in(key, attributes));
    }
    inventory::set_other_keys(shape, others);
    return shape;
  }

 private:
  struct Attribute {
    int number;
    std::string_view name;
    bool is_required;
    bool is_identity;
    std::uint32_t type;           // an index of `types_`
    std::uint32_t default_value;  // an index of `defaults_`
  };

  static std::vector<std::string> names_in(std::string_view key,
                                           std::span<const Attribute> attributes) {
    std::vector<std::string> names;
    for (const std::string_view number : split(key.substr(1), ',')) {
      const auto column = std::ranges::find(attributes, integer_in(number), &Attribute::number);
      if (column != attributes.end() && std::ranges::count(names, column->name) == 0)
        names.emplace_back(column->name);
    }
    return names;
  }

  void query(const std::string& sql, const RowHandler& on_row) {
    connection_.query(sql, on_row, kNoDeadline);
  }

  void read_attributes(std::span<const std::uint32_t> oids) {
    SqlArray tables;
    for (const std::uint32_t oid : oids) tables.add(std::to_string(oid));
    attributes_.resize(oids.size());
    TextPool types;
    SqlArray type_oids;
    SqlArray modifiers;
    TextPool defaults;
    SqlArray default_tables;
    SqlArray default_numbers;
    defaults.add("");
    std::string type;
    enum { kPlace, kNumber, kName, kType, kModifier, kNotNull, kIdentity, kDefault };
    query(fmt::format(kPostgresColumns, tables.literal()), [&](Row row) {
      const std::size_t place = integer_in(row[kPlace]) - 1;
      const Attribute attribute = {
          integer_in(row[kNumber]),
          names_.keep(row[kName]),
          row[kNotNull] == "t",
          row[kIdentity] == "t",
          types.add(type.assign(row[kType]).append(1, ' ').append(row[kModifier])),
          row[kDefault].empty() ? 0 : defaults.add(row[kDefault])};
      attributes_[place].push_back(attribute);
      if (attribute.type == types_.size()) {
        types_.emplace_back();
        type_oids.add(row[kType]);
        modifiers.add(row[kModifier]);
      }
      if (attribute.default_value == defaults_.size()) {
        defaults_.emplace_back();
        default_tables.add(std::to_string(oids[place]));
        default_numbers.add(row[kNumber]);
      }
    });
    for (std::vector<Attribute>& own : attributes_) std::ranges::sort(own, {}, &Attribute::number);
    read_types(type_oids, modifiers);
    if (defaults_.size() > 1) read_defaults(default_tables, default_numbers);
  }

  void read_types(const SqlArray& oids, const SqlArray& modifiers) {
    query(fmt::format(kPostgresTypes, oids.literal(), modifiers.literal()), [&](Row row) {
      schema::Column& column = types_[integer_in(row[0]) - 1];
      column.type = row[1];
      column.nullable = row[2] != "t";
      if (!row[3].empty()) column.is_enum = row[3] == "t";
    });
  }

  // One column answers for all with that default: if two tables have it, neither owns its sequence.
  void read_defaults(const SqlArray& tables, const SqlArray& numbers) {
    query(fmt::format(kPostgresDefaults, tables.literal(), numbers.literal()), [&](Row row) {
      schema::Column& column = defaults_[integer_in(row[0])];
      inventory::set_listed_default(column, row[1], "", session_);
      column.generated = row[2] == "t";
    });
  }

  void read_identities(const SqlArray& roots) {
    query(fmt::format(kPostgresIdentities, roots.literal()), [&](Row row) {
      std::vector<Attribute>& root = attributes_[place_of_root_.at(oid_in(row[0]))];
      const auto column = std::ranges::find(root, integer_in(row[1]), &Attribute::number);
      if (column == root.end() || !column->is_identity) return;
      column->default_value = defaults_.size();
      inventory::set_listed_default(defaults_.emplace_back(), row[2], "", session_);
    });
  }

  schema::Column column_of(const Attribute& attribute) const {
    schema::Column column = types_[attribute.type];
    const schema::Column& with_default = defaults_[attribute.default_value];
    column.name = attribute.name;
    column.nullable = column.nullable && !attribute.is_required;
    column.generated = attribute.is_identity || with_default.generated;
    if (!column.generated) column.sequence = with_default.sequence;
    column.default_value = with_default.default_value;
    return column;
  }

  // A partition's rows take the identity or the sequence of its root.
  void take_sequences(std::span<const Attribute> root, schema::Shape& shape) const {
    for (const Attribute& attribute : root) {
      const std::string& sequence = defaults_[attribute.default_value].sequence;
      if (sequence.empty()) continue;
      const auto column = std::ranges::find(shape.columns, attribute.name, &schema::Column::name);
      if (column == shape.columns.end()) continue;
      column->generated = false;
      column->sequence = sequence;
    }
  }

  Connection& connection_;
  const inventory::Session session_{schema::Dialect::kPostgres};
  std::vector<std::vector<Attribute>> attributes_;  // of the tables, and then of the roots
  std::map<std::uint32_t, std::size_t> place_of_root_;
  TextArena names_;
  // Each has what a column takes from its type, or from its default. The first default is none.
  std::vector<schema::Column> types_;
  std::vector<schema::Column> defaults_ = std::vector<schema::Column>(1);
};

void read_postgres(Connection& connection, std::string_view condition,
                   const TableHandler& on_table) {
  constexpr std::size_t kBatch = 2000;
  enum {
    kOid,
    kSchema,
    kName,
    kKind,
    kPartition,
    kPersistence,
    kIdentity,
    kPrimary,
    kKey,
    kOtherKeys,
    kRoot
  };
  std::string database;
  connection.query(
      "SELECT current_database()", [&](Row row) { database = row[0]; }, kNoDeadline);
  std::vector<PostgresTable> tables;
  const auto on_row = [&](Row row) {
    const schema::Kind kind = postgres_kind(row[kKind], row[kPartition] == "t");
    const schema::Logging logging = {row[kPersistence] == "p",
                                     schema::replica_identity_of(row[kIdentity])};
    tables.push_back(
        {{std::string(row[kSchema]), std::string(row[kName]), database, oid_in(row[kOid])},
         kind,
         schema::holds_rows(kind) ? logging : schema::Logging(),
         row[kPrimary] == "t",
         std::string(row[kKey]),
         std::string(row[kOtherKeys]),
         oid_in(row[kRoot])});
  };
  connection.query(fmt::format(kPostgresRelations, condition), on_row, kNoDeadline);
  for (std::size_t first = 0; first < tables.size(); first += kBatch) {
    const auto batch = std::span(tables).subspan(first, std::min(kBatch, tables.size() - first));
    const PostgresColumns columns(connection, batch);
    for (std::size_t place = 0; place < batch.size(); ++place) {
      poll_interrupt();
      const PostgresTable& table = batch[place];
      on_table(table.name, {table.name.id(), table.kind, columns.shape_of(table, place)});
    }
  }
}

// The ids of each parent and child.
std::vector<std::pair<std::string, std::string>> read_inheritance(Connection& connection) {
  std::vector<std::pair<std::string, std::string>> links;
  connection.query(
      "SELECT pn.nspname, p.relname, cn.nspname, c.relname FROM pg_inherits "
      "JOIN pg_class AS p ON p.oid = inhparent JOIN pg_namespace AS pn ON pn.oid = p.relnamespace "
      "JOIN pg_class AS c ON c.oid = inhrelid JOIN pg_namespace AS cn ON cn.oid = c.relnamespace "
      "WHERE p.relkind <> 'I'",
      [&](Row row) {
        links.emplace_back(inventory::join_id({row[0], row[1]}),
                           inventory::join_id({row[2], row[3]}));
      },
      kNoDeadline);
  return links;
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

// A table's unique indexes, in the server's order. A part that is an expression has an empty name.
struct MySqlIndex {
  std::string name;
  std::vector<std::string> columns = {};
};
using MySqlKeys = std::vector<MySqlIndex>;

void add_key_part(MySqlKeys& keys, std::string_view index, std::size_t position,
                  std::string_view column) {
  auto key = std::ranges::find(keys, index, &MySqlIndex::name);
  if (key == keys.end()) key = keys.insert(key, {std::string(index)});
  key->columns.resize(std::max(key->columns.size(), position));
  key->columns.at(position - 1) = column;
}

// The columns of one table, as they come.
struct MySqlColumns {
  // An account with rights on single columns sees only those. Unset where that shows.
  std::optional<schema::Shape> shape_with(MySqlKeys keys) {
    std::erase_if(keys, [](const MySqlIndex& key) { return std::ranges::count(key.columns, ""); });
    auto main = std::ranges::find(keys, "PRIMARY", &MySqlIndex::name);
    const bool is_primary = main != keys.end();
    if (!is_primary) main = keys.begin();
    const std::vector<std::string> names =
        keys.empty() ? std::vector<std::string>() : main->columns;
    const auto is_seen = [&](const std::string& name) {
      return std::ranges::count(seen, name, &schema::Column::name) > 0;
    };
    if (last_position > seen.size() || (has_key && names.empty()) ||
        !std::ranges::all_of(names, is_seen)) {
      return std::nullopt;
    }
    schema::Shape shape = {schema::Dialect::kMySql, std::move(seen), std::vector<std::string>()};
    (is_primary ? *shape.primary_key : shape.unique_key) = names;
    std::set<std::vector<std::string>> others;
    for (const MySqlIndex& key : keys) {
      if (is_primary && key.name != "PRIMARY") others.insert(key.columns);
    }
    inventory::set_other_keys(shape, others);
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

  std::map<Name, MySqlKeys> waiting;  // the tables whose columns have not come yet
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
         "AND NON_UNIQUE = 0", [&](Row row) {
           const auto found = waiting.find(Name(row[0], row[1]));
           if (found != waiting.end())
             add_key_part(found->second, row[2], integer_in(row[3]), row[4]);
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
    std::optional<schema::Shape> shape = read.shape_with(std::move(node.mapped()));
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

inventory::Inventory read_catalog(Connection& connection, const TableHandler& on_table) {
  inventory::InventoryBuilder builder;
  std::vector<std::pair<std::string, std::string>> links;
  connection.in_snapshot([&] {
    if (connection.dialect() == schema::Dialect::kPostgres) links = read_inheritance(connection);
    for_each_table(connection, [&](const TableName& name, const schema::Definition& table) {
      builder.add(table);
      if (on_table) on_table(name, table);
    });
  });
  inventory::Inventory inventory = std::move(builder).finish();
  inventory.parents_and_children = std::move(links);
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
    tables.push_back({oid_in(row[0]), inventory::join_id({row[1], row[2]}),
                      postgres_kind(row[3], row[4] == "t")});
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

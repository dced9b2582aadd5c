#include "tables/live/catalog.h"

#include <fmt/ranges.h>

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

void query(Connection& connection, const std::string& sql, const RowHandler& on_row) {
  connection.query(sql, on_row, kNoDeadline);
}

// 0 for NULL.
std::uint32_t oid_in(std::string_view cell) { return integer_in<std::uint32_t>(cell); }

schema::Kind postgres_kind(std::string_view relkind, bool is_partition) {
  if (relkind == "f") return schema::Kind::kRemoteTable;
  if (relkind == "p") return schema::Kind::kPartitionedTable;
  if (relkind != "r") return schema::Kind::kView;
  return is_partition ? schema::Kind::kPartition : schema::Kind::kTable;
}

std::string sql_array(const auto& integers) {
  return fmt::format("'{{{}}}'", fmt::join(integers, ","));
}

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
    for (const PostgresTable& table : tables) oids.push_back(table.name.oid);
    for (const PostgresTable& table : tables) {
      if (table.root == 0 || !place_of_root_.emplace(table.root, oids.size()).second) continue;
      oids.push_back(table.root);
    }
    read_attributes(oids);
    if (!place_of_root_.empty()) read_identities(std::span(oids).subspan(tables.size()));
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

  void read_attributes(std::span<const std::uint32_t> oids) {
    attributes_.resize(oids.size());
    TextPool types;
    std::vector<std::string> type_oids;
    std::vector<std::string> modifiers;
    TextPool defaults;
    std::vector<std::uint32_t> default_tables;
    std::vector<int> default_numbers;
    defaults.add("");
    std::string type;
    enum { kPlace, kNumber, kName, kType, kModifier, kNotNull, kIdentity, kDefault };
    query(connection_, fmt::format(kPostgresColumns, sql_array(oids)), [&](Row row) {
      const std::size_t place = integer_in(row[kPlace]) - 1;
      const Attribute attribute = {
          integer_in(row[kNumber]),
          names_.keep(row[kName]),
          row[kNotNull] == "t",
          row[kIdentity] == "t",
          types.add(type.assign(row[kType]).append(1, ' ').append(row[kModifier])),
          row[kDefault].empty() ? 0 : defaults.add(row[kDefault])};
      attributes_[place].push_back(attribute);
      if (attribute.type == type_oids.size()) {
        type_oids.emplace_back(row[kType]);
        modifiers.emplace_back(row[kModifier]);
      }
      if (attribute.default_value > default_tables.size()) {
        default_tables.push_back(oids[place]);
        default_numbers.push_back(attribute.number);
      }
    });
    for (std::vector<Attribute>& own : attributes_) std::ranges::sort(own, {}, &Attribute::number);
    types_.resize(types.size());
    defaults_.resize(defaults.size());
    read_types(fmt::format(kPostgresTypes, sql_array(type_oids), sql_array(modifiers)));
    if (default_tables.empty()) return;
    read_defaults(
        fmt::format(kPostgresDefaults, sql_array(default_tables), sql_array(default_numbers)));
  }

  void read_types(const std::string& sql) {
    query(connection_, sql, [&](Row row) {
      schema::Column& column = types_[integer_in(row[0]) - 1];
      column.type = row[1];
      column.nullable = row[2] != "t";
      if (!row[3].empty()) column.is_enum = row[3] == "t";
    });
  }

  // One column answers for all with that default: if two tables have it, neither owns its sequence.
  void read_defaults(const std::string& sql) {
    query(connection_, sql, [&](Row row) {
      schema::Column& column = defaults_[integer_in(row[0])];
      inventory::set_listed_default(column, row[1], "", session_);
      column.generated = row[2] == "t";
    });
  }

  void read_identities(std::span<const std::uint32_t> roots) {
    query(connection_, fmt::format(kPostgresIdentities, sql_array(roots)), [&](Row row) {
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
  std::vector<schema::Column> defaults_;
};

void read_postgres(Connection& connection, std::string_view condition,
                   const TableHandler& on_table) {
  constexpr std::size_t kBatch = 2000;
  enum { kOid, kSchema, kName, kKind, kPartition, kLog, kIdentity, kPrimary, kKey, kOthers, kRoot };
  std::string database;
  query(connection, "SELECT current_database()", [&](Row row) { database = row[0]; });
  std::vector<PostgresTable> tables;
  const auto on_row = [&](Row row) {
    const schema::Kind kind = postgres_kind(row[kKind], row[kPartition] == "t");
    const schema::Logging logging = {row[kLog] == "p", schema::replica_identity_of(row[kIdentity])};
    tables.push_back(
        {{std::string(row[kSchema]), std::string(row[kName]), database, oid_in(row[kOid])},
         kind,
         schema::holds_rows(kind) ? logging : schema::Logging(),
         row[kPrimary] == "t",
         std::string(row[kKey]),
         std::string(row[kOthers]),
         oid_in(row[kRoot])});
  };
  query(connection, fmt::format(kPostgresRelations, condition), on_row);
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

// The condition that picks the tables to read from a view of information_schema.
std::string mysql_user_tables(Connection& connection) {
  bool reads_all = true;
  query(connection, "SELECT DATABASE()",
        [&](Row row) { reads_all = row[0] == kAllMySqlDatabases; });
  return reads_all ? "CAST(TABLE_SCHEMA AS BINARY) NOT IN "
                     "('information_schema', 'mysql', 'performance_schema', 'sys')"
                   : "TABLE_SCHEMA = DATABASE()";
}

// What the views of information_schema say of one table.
struct MySqlTable {
  // A part that is an expression has an empty name.
  struct UniqueKey {
    std::string name;
    std::vector<std::string> columns = {};
  };

  void add_key_part(std::string_view index, std::size_t position, std::string_view column) {
    auto key = std::ranges::find(keys, index, &UniqueKey::name);
    if (key == keys.end()) key = keys.insert(key, {std::string(index)});
    key->columns.resize(std::max(key->columns.size(), position));
    key->columns.at(position - 1) = column;
  }

  // An account with rights on single columns sees only those, or none. Unset where that shows.
  std::optional<schema::Shape> shape(const inventory::SequenceUsers& sequences) const {
    if (columns.empty() || last_position > columns.size()) return std::nullopt;
    schema::Shape shape = {schema::Dialect::kMySql, {}, std::vector<std::string>()};
    for (const schema::Column* column : columns)
      sequences.resolve(shape.columns.emplace_back(*column));
    std::vector<std::string>& primary = *shape.primary_key;
    std::set<std::vector<std::string>> others;
    for (const auto& [name, parts] : keys) {
      if (name == "PRIMARY") {
        primary = parts;
      } else if (std::ranges::count(parts, "") == 0) {
        if (others.empty()) shape.unique_key = parts;
        others.insert(parts);
      }
    }
    if (!primary.empty()) {
      shape.unique_key.clear();
      inventory::set_other_keys(shape, others);
    }
    const std::vector<std::string>& key = primary.empty() ? shape.unique_key : primary;
    const auto is_seen = [&](const std::string& name) {
      return std::ranges::count(shape.columns, name, &schema::Column::name) > 0;
    };
    if ((has_key && key.empty()) || !std::ranges::all_of(key, is_seen)) return std::nullopt;
    return shape;
  }

  std::size_t number;
  bool is_view;
  std::vector<UniqueKey> keys = {};  // in the server's order
  std::vector<const schema::Column*> columns = {};
  std::size_t last_position = 0;
  bool has_key = false;
};

// The views of information_schema are joined here. The server would join them slowly, and would
// take two names that differ in letter case for one.
void read_mysql(Connection& connection, const TableHandler& on_table) {
  const std::string user_tables = mysql_user_tables(connection);
  const auto select = [&](std::string_view what, std::string_view rest, const RowHandler& on_row) {
    query(connection,
          fmt::format("SELECT TABLE_SCHEMA, TABLE_NAME, {} WHERE {} {}", what, user_tables, rest),
          on_row);
  };
  std::map<std::pair<std::string, std::string>, MySqlTable> tables;
  const auto table_of = [&](Row row) {
    const auto found = tables.find({std::string(row[0]), std::string(row[1])});
    return found == tables.end() || found->second.is_view ? nullptr : &found->second;
  };
  select("TABLE_TYPE FROM information_schema.TABLES",
         "AND TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED', 'VIEW')", [&](Row row) {
           tables.emplace(std::pair(row[0], row[1]), MySqlTable{tables.size(), row[2] == "VIEW"});
         });
  select("INDEX_NAME, SEQ_IN_INDEX, COLUMN_NAME FROM information_schema.STATISTICS",
         "AND NON_UNIQUE = 0", [&](Row row) {
           if (auto* table = table_of(row)) table->add_key_part(row[2], integer_in(row[3]), row[4]);
         });

  std::set<schema::Column> distinct_columns;
  inventory::Session names(schema::Dialect::kMySql);
  inventory::SequenceUsers sequences;  // MariaDB's
  enum { kSchema, kTable, kColumn, kType, kNullable, kExtra, kKey, kPosition, kDefault };
  select(
      "COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, EXTRA, COLUMN_KEY, ORDINAL_POSITION, COLUMN_DEFAULT "
      "FROM information_schema.COLUMNS",
      "ORDER BY CAST(TABLE_SCHEMA AS BINARY), CAST(TABLE_NAME AS BINARY), ORDINAL_POSITION",
      [&](Row row) {
        MySqlTable* table = table_of(row);
        if (table == nullptr) return;
        schema::Column column = {.name = std::string(row[kColumn]),
                                 .type = std::string(row[kType]),
                                 .nullable = row[kNullable] == "YES",
                                 .generated = contains(row[kExtra], "auto_increment")};
        names.database = row[kSchema];
        inventory::set_listed_default(column, row[kDefault], row[kExtra], names);
        if (!column.sequence.empty()) sequences.add(column.sequence, table->number);
        table->columns.push_back(&*distinct_columns.insert(std::move(column)).first);
        table->has_key |= row[kKey] == "PRI";
        table->last_position = integer_in(row[kPosition]);
      });
  for (const auto& [parts, table] : tables) {
    poll_interrupt();
    const TableName name = {parts.first, parts.second};
    on_table(name, {name.id(), table.is_view ? schema::Kind::kView : schema::Kind::kTable,
                    table.shape(sequences)});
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

std::vector<std::pair<std::string, std::string>> read_inheritance(Connection& connection) {
  std::vector<std::pair<std::string, std::string>> links;
  query(
      connection,
      "SELECT pn.nspname, p.relname, cn.nspname, c.relname FROM pg_inherits "
      "JOIN pg_class AS p ON p.oid = inhparent JOIN pg_namespace AS pn ON pn.oid = p.relnamespace "
      "JOIN pg_class AS c ON c.oid = inhrelid JOIN pg_namespace AS cn ON cn.oid = c.relnamespace "
      "WHERE p.relkind <> 'I'",
      [&](Row row) {
        links.emplace_back(inventory::join_id({row[0], row[1]}),
                           inventory::join_id({row[2], row[3]}));
      });
  return links;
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
  connection.in_snapshot([&] {
    read_postgres(
        connection,
        fmt::format("c.oid = ANY ({}::oid[]) AND {}", sql_array(oids), kPostgresUserTables),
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
    query(connection,
          fmt::format("SELECT c.oid, nspname, relname, relkind, relispartition FROM pg_class AS c "
                      "JOIN pg_namespace AS n ON n.oid = relnamespace WHERE {}",
                      kPostgresUserTables),
          on_row);
  });
  return tables;
}

}  // namespace route_router::live

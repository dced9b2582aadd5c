// The tables of a live server, with their definitions, in a few queries for thousands of them.
//
// For PostgreSQL these are the tables of the view route_catalog: partitions and foreign tables, but
// no temporary table and none of an extension. For MySQL they are those of the connection's
// database. As in a dump, views and partitioned parents come with them (see inventory::is_counted).
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/sqltext/quoting.h"
#include "flink/schema/definition.h"
#include "tables/inventory/inventory.h"
#include "tables/live/connection.h"

namespace route_router::live {

// A table as its server names it, and the way between that and an inventory's ids.
struct TableName {
  // The reverse of id(). The database of an id of three parts is left out.
  static TableName of_id(std::string_view id) {
    std::vector<std::string> names = inventory::split_id(id);
    return {names.size() > 1 ? names[names.size() - 2] : "", names.back()};
  }

  std::string id() const { return inventory::join_id({schema, name}); }

  // A list of PostgreSQL's tables may have the database in its ids.
  std::optional<std::size_t> find_in(const inventory::Inventory& tables) const {
    const auto found = tables.find(id());
    return found ? found : tables.find(inventory::join_id({database, schema, name}));
  }

  std::string in_sql(sqltext::Syntax syntax) const {
    return (schema.empty() ? "" : sqltext::quote_name(schema, syntax) + ".") +
           sqltext::quote_name(name, syntax);
  }

  std::string schema;  // in MySQL, the database
  std::string name;
  // Only in PostgreSQL.
  std::string database = {};
  std::uint32_t oid = 0;
};

// A MySQL connection to this database reads the tables of every user database.
inline constexpr char kAllMySqlDatabases[] = "information_schema";

using TableHandler = std::function<void(const TableName&, const schema::Definition&)>;

// Its caveats say which server was read, and what the account may not have seen.
inventory::Inventory read_catalog(Connection& connection, const TableHandler& on_table = {});

// The ids of each parent and its child, in PostgreSQL.
std::vector<std::pair<std::string, std::string>> read_inheritance(Connection& connection);

// Any table or view of a PostgreSQL database, by its OID. Unset if there is no such thing.
std::optional<schema::Definition> read_definition(Connection& connection, std::uint32_t oid);

// Those of these PostgreSQL tables that read_catalog has, in the order of their OIDs.
std::vector<schema::Definition> read_definitions(Connection& connection,
                                                 const std::vector<std::uint32_t>& oids);

struct ListedTable {
  std::uint32_t oid;
  std::string id;
  schema::Kind kind;
};

// The tables that read_catalog gives for PostgreSQL, without their definitions.
std::vector<ListedTable> list_tables(Connection& connection);

// The tables of read_catalog one by one, within a snapshot that the caller has begun.
void for_each_table(Connection& connection, const TableHandler& on_table);

}  // namespace route_router::live

// The tables of a live server, with their definitions, in a few queries however many there are.
//
// For PostgreSQL these are the tables of the view route_catalog: partitions and foreign tables, but
// no temporary table and none of an extension. For MySQL they are those of the connection's
// database. As in a dump, views and partitioned parents come with them
// (tables/inventory/counted.h).
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "flink/schema/definition.h"
#include "tables/inventory/inventory.h"
#include "tables/live/connection.h"
#include "tables/live/table_name.h"

namespace route_router::live {

// A MySQL connection to this database reads the tables of every user database.
inline constexpr char kAllMySqlDatabases[] = "information_schema";

// Its caveats say which server was read, and what the account may not have seen.
inventory::Inventory read_catalog(Connection& connection);

// Any table or view of a PostgreSQL database, by its OID. Unset if there is no such thing.
std::optional<schema::Definition> read_definition(Connection& connection, std::uint32_t oid);

using TableHandler = std::function<void(const TableName&, const schema::Definition&)>;

// The tables of read_catalog one by one, within a snapshot that the caller has begun.
void for_each_table(Connection& connection, const TableHandler& on_table);

}  // namespace route_router::live

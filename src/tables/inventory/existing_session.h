// Puts the tables of an inventory into a session, so that statements can be carried out on them.
//
// An inventory keeps no names of keys, so they get those that the server would give them. Where it
// does not tell the parents of tables, a partition goes to the partitioned table with its columns.
#pragma once

#include <cstddef>
#include <set>

#include "tables/inventory/ddl_session.h"
#include "tables/inventory/inventory.h"

namespace route_router::inventory {

struct LoadedTables {
  // Those that no server could have, and so no statement can name.
  InventoryBuilder left_out;
  // The numbers of the partitioned tables whose partitions could not be told.
  std::set<std::size_t> uncertain_parents;
};

// Where the tables have only one database, or only one schema, that becomes the session's.
LoadedTables load_tables(const Inventory& tables, Session& session);

}  // namespace route_router::inventory

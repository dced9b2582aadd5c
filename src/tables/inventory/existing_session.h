// Puts the tables of an inventory into a session, so that statements can be carried out on them.
//
// An inventory keeps no names of keys, so they get those that the server would give them. Where it
// does not tell the parents of tables, a partition goes to the partitioned table with its columns.
#pragma once

#include <cstddef>
#include <set>

#include "flink/pipeline/transforms.h"
#include "tables/inventory/ddl_session.h"
#include "tables/inventory/inventory.h"

namespace route_router::inventory {

struct LoadedTables {
  // Those that no server could have, and so no statement can name.
  InventoryBuilder left_out;
  // The numbers of the partitioned tables whose partitions could not be told.
  std::set<std::size_t> uncertain_parents;
  // The id of a table whose rows the job tells apart by a unique key, if there is one.
  std::optional<std::string> with_unique_key;
};

// Where the tables have only one database, or only one schema, that becomes the session's.
LoadedTables load_tables(const Inventory& tables, const pipeline::Transforms& transforms,
                         Session& session);

}  // namespace route_router::inventory

// Which entries of an inventory are its tables, in reports' rows, counts and hashes.
//
// A dump or a catalog also has views and partitioned parents. They hold no rows, and are kept only
// to explain a pattern that names one. Every line of a table list counts, whatever its kind, since
// the list's hash stands for the file.
#pragma once

#include <cstddef>

#include "base/interrupt.h"
#include "tables/inventory/inventory.h"

namespace route_router::inventory {

inline bool is_counted(const Inventory& tables, std::size_t table) {
  const schema::Kind kind = tables.kind(table);
  return !tables.has_definitions() ||
         (kind != schema::Kind::kView && kind != schema::Kind::kPartitionedTable);
}

inline std::size_t count_tables(const Inventory& tables) {
  if (!tables.has_definitions()) return tables.size();
  std::size_t count = 0;
  for (std::size_t table = 0; table < tables.size(); ++table) {
    poll_interrupt();
    if (is_counted(tables, table)) ++count;
  }
  return count;
}

}  // namespace route_router::inventory

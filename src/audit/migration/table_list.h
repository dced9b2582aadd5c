// A value of the source's `tables` option that selects just some tables of an inventory.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/text_pool.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::migration {

// The tables are given by their numbers, and the source selects them all.
class TableLister {
 public:
  explicit TableLister(const inventory::RoutedTables& routing);

  // Their ids as the source lists them.
  std::vector<std::string> listed_ids(std::span<const std::uint32_t> tables) const;
  // Shards are folded, as in "db_[0-3].t_([0-9]|1[0-5])", but no other name matches.
  std::string tables_value(std::span<const std::uint32_t> tables) const;

 private:
  const inventory::RoutedTables& routing_;
  // The ids that the inventory has in several letter cases, in one case.
  TextPool twins_;
};

}  // namespace route_router::migration

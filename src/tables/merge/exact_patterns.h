// Writes a transform's `source-table` that matches some of the selected tables and no others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/groups.h"
#include "base/text_pool.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::merge {

class ExactPatterns {
 public:
  explicit ExactPatterns(const inventory::RoutedTables& routed);

  // For each family of shards the widest of three that is exact: `\d+` for every number, which also
  // takes future shards; `\d+` for the numbers that vary; or the ids one by one, unless it is
  // shorter to name the numbers to leave out. The tables are distinct and in order.
  std::string pattern_for(std::span<const std::uint32_t> tables);

 private:
  // For each number in a family's ids, whether any digits may stand there.
  using Mask = std::vector<bool>;

  std::size_t count_matches(std::uint32_t family, const Mask& mask, const std::string& pattern);

  const inventory::RoutedTables& routed_;
  std::vector<std::uint32_t> family_of_;
  Groups<std::uint32_t> families_;
  // How many of a family's tables have each pattern under a mask.
  std::map<std::pair<std::uint32_t, Mask>, std::map<std::string, std::size_t>> counts_;
};

}  // namespace route_router::merge

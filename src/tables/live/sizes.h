// How large tables are, from the server's statistics. No row is read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tables/inventory/inventory.h"
#include "tables/live/connection.h"

namespace route_router::live {

// Of one table or of several. Indexes do not count.
struct Size {
  Size& operator+=(const Size& more) {
    rows += more.rows;
    bytes += more.bytes;
    unknown += more.unknown;
    return *this;
  }

  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  std::size_t unknown = 0;  // tables that the server lacks, or has no estimate for
};

// A size for each table of the inventory, of which only `wanted` are asked for. Empty if the server
// refuses, or has none of them.
std::vector<Size> read_sizes(Connection& connection, const inventory::Inventory& tables,
                             std::span<const std::uint32_t> wanted);

}  // namespace route_router::live

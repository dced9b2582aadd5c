// The tables that move, and why. Each cause is shown by experiment: the table is routed again with
// one factor taken from the other side, and its sinks change.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "audit/migration/change.h"

namespace route_router::migration {

struct Cause {
  std::string_view name;
  std::string_view meaning;
};

// A set of causes, a bit for each.
using Causes = unsigned;

// In a fixed order.
std::vector<Cause> list_causes(Causes causes);
std::vector<std::string_view> names_of(Causes causes);

struct Move {
  std::uint32_t table;
  Causes causes;  // at least one
};

// In the order of the tables.
std::vector<Move> find_moves(const Change& change);

}  // namespace route_router::migration

// Any number of tables, folded into the few destinations that most of them reach. A destination is
// a family of sinks, or a fate such as "No longer read".
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "base/value.h"
#include "migration/change.h"

namespace route_router::audit {

// Each returns the `most` largest destinations of a clean inventory and then all the others as one:
// an array of objects with the fields of the SQL type _route_destination.

Value plan_destinations(std::span<const std::string_view> tables, const migration::Side& side,
                        std::size_t most);

// A table that moves flows to the sinks that it gains. If it gains none, it flows to a fate.
Value move_destinations(std::span<const std::string_view> tables, const migration::Change& change,
                        std::size_t most);

}  // namespace route_router::audit

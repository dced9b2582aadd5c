// Spares a server the reading of keys. An index gives its least and greatest value at once, and a
// table whose range meets no other's shares no key with them.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tables/live/connection.h"
#include "tables/live/key_source.h"

namespace route_router::live {

// The numbers of the tables that may hold a key twice or share one, in order. Asks one small query
// of each table, and none of a table that a constant in the key sets apart.
std::vector<std::size_t> tables_to_read(Connection& connection, std::span<const KeySource> tables,
                                        Clock::time_point deadline);

}  // namespace route_router::live

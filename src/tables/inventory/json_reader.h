// Definitions as JSON, one a line. They may also be spread over lines, or be the items of an array.
#pragma once

#include <string_view>

#include "base/sqltext/input.h"
#include "tables/inventory/inventory.h"

namespace route_router::inventory {

// Throws Error, which names the line.
Inventory read_json_definitions(sqltext::Input& input, std::string_view default_database);

}  // namespace route_router::inventory

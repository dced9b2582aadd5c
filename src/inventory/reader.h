// Tables from a file of any form that docs/inputs.md describes. The content tells the form.
#pragma once

#include <istream>
#include <string_view>

#include "inventory/inventory.h"

namespace route_router::inventory {

// `default_database`, unless empty, is the database of the names that have none. Throws Error,
// which names the line and never quotes bytes that are not UTF-8.
Inventory read_inventory(std::istream& file, std::string_view default_database);
Inventory read_inventory(std::string_view content, std::string_view default_database);

}  // namespace route_router::inventory

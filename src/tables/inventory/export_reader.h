// Definitions from an export of information_schema.columns, in any layout of a table list and with
// its rows in any order. The file is streamed, and a row is kept as a few numbers.
#pragma once

#include <string_view>

#include "base/sqltext/input.h"
#include "tables/inventory/inventory.h"
#include "tables/inventory/list_layout.h"

namespace route_router::inventory {

// `header` is the layout's, and is_export_header holds for it. Throws Error, which names the line.
Inventory read_export(sqltext::Input& input, const InventoryLayout& layout, const Row& header,
                      std::string_view default_database);

}  // namespace route_router::inventory

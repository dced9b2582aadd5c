// Reads definitions from an export of information_schema.columns, MySQL's or PostgreSQL's.
//
// The export has a row for each column, in any order and in any layout of a table list. The file is
// streamed, and a row is kept as a few numbers.
#pragma once

#include <string_view>

#include "base/sqltext/tokenizer.h"
#include "tables/inventory/inventory.h"
#include "tables/inventory/list_reader.h"

namespace route_router::inventory {

// Whether a header names a column and its type, as no list of tables does.
bool is_export_header(const Row& header);

// `header` is the layout's, and is_export_header holds for it. Throws Error, which names the line.
Inventory read_export(sqltext::Input& input, const ListLayout& layout, const Row& header,
                      std::string_view default_database);

}  // namespace route_router::inventory

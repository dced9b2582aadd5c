// Reads the tables from a file of any format that docs/inputs.md describes.
//
// The start of the file tells its format, whatever its name. Definitions in JSON are read here. A
// SQL script goes to dump_reader.cpp, an export of information_schema.columns to export_reader.cpp,
// and anything else is a list of tables, for list_reader.h.
#pragma once

#include <istream>
#include <string>
#include <string_view>
#include <vector>

#include "tables/inventory/inventory.h"

namespace route_router::inventory {

// `default_database`, unless empty, is the database of the names that have none. Throws Error,
// which names the line and never quotes bytes that are not UTF-8.
Inventory read_inventory(std::istream& file, std::string_view default_database);
Inventory read_inventory(std::string_view content, std::string_view default_database);

struct TableIds {
  std::vector<std::string> ids = {};
  std::vector<UnreadStatement> unread = {};
};
// A list's ids in its order. Of any other format only the tables that a source can read, since an
// id alone would not show that it is a view's.
TableIds read_table_ids(std::string_view content);

}  // namespace route_router::inventory

// Where tables must go, from a file with a row for each source table and sink.
#pragma once

#include <istream>
#include <string_view>

#include "base/groups.h"
#include "base/text_pool.h"
#include "tables/inventory/inventory.h"

namespace route_router::inventory {

struct ExpectedSinks {
  Inventory tables;
  // For each of `tables`, sorted and distinct. None for a table that must not be read.
  Groups<std::string_view> sinks;
  TextPool sink_names;
};

// Cells are separated and quoted as in a table list. Under a header that has `source_table` and
// `sink_table`, other columns are left out. Throws Error, naming the line, for a row that is not a
// pair, and for a file with no row: an export that failed must not pass for a check that was met.
ExpectedSinks read_expected_sinks(std::istream& file);

}  // namespace route_router::inventory

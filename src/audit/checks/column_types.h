// column_type: the columns that the source or the sink refuses, or whose rows or values they lose.
// What each connector has against a column is in that connector's file. Any table may be the one
// that creates its sink, so each is judged by what it delivers after its transforms, and once for
// all tables that deliver the same. One finding stands for all the columns that have one fault.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "audit/findings/finding.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::checks {

struct FaultyColumns {
  struct Column {
    std::string name;  // empty if the fault is the whole table's
    std::vector<std::uint32_t> tables;
  };

  // "table.column" for each, which is what a baseline lists.
  std::vector<std::string> members(const inventory::Inventory& tables) const;

  Finding finding;  // its detail "fault" tells it from the others
  std::vector<Column> columns;
};

// The findings are column_type, or not_checked for a type of which too little is known.
std::vector<FaultyColumns> find_faulty_columns(const merge::TransformedTables& job);

}  // namespace route_router::checks

// Works out what to read from the tables of one sink: the key that the sink will have, where each
// table gets its values, and which of them the merge of types makes equal.
#pragma once

#include <functional>
#include <span>

#include "tables/live/key_comparison.h"
#include "tables/live/table_name.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::live {

// The server's name for a table; an empty one if the server lacks it.
using NameOf = std::function<const TableName&(const merge::Contribution&)>;

// Where reading the keys could not tell what the sink does, the outcome has the reason. Otherwise
// the result's tables are in step with `tables`.
SharedSink plan_comparison(std::span<const merge::Contribution> tables, const NameOf& name_of);

}  // namespace route_router::live

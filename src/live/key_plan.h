// Works out what to read from the tables of one sink: the key that the sink will have, where each
// table gets its values, and which of them the merge of types makes equal.
#pragma once

#include <span>

#include "live/key_comparison.h"
#include "live/table_name.h"
#include "merge/transformed_tables.h"

namespace route_router::live {

// `names` has the server's name for each table of the inventory; an empty one if the server lacks
// it. Where reading the keys could not tell what the sink does, the outcome has the reason.
SharedSink plan_comparison(std::span<const merge::Contribution> tables,
                           std::span<const TableName> names);

}  // namespace route_router::live

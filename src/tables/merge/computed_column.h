// What a computed column keeps of the table's own values, which decides whether it can be a key.
#pragma once

#include "tables/merge/output.h"

namespace route_router::merge {

// Fills in `pieces` and `kept` of a column that has an expression.
void trace_values(OutputColumn& column, const Scope& scope);

}  // namespace route_router::merge

// The findings that an inventory shows table by table, and on the rules and the entries of the
// selection that it leaves unused.
#pragma once

#include "audit/findings/finding.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::checks {

// Reports on the tables in their order, then on the rules, then on the source. Refused rules route
// nothing, and what follows from that alone is not reported.
void check_inventory(const inventory::RoutedTables& routed, const Report& report);

}  // namespace route_router::checks

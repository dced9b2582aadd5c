// The findings on tables and sinks that meet downstream: mixed_merge and sink_collision.
#pragma once

#include "audit/findings/finding.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::checks {

// Reports in the order of the tables.
void check_sink_clashes(const inventory::RoutedTables& routed, const Report& report);

}  // namespace route_router::checks

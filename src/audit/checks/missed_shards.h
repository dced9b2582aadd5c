// `not_read` for one job: the shards that outgrew a pattern in the source's `tables`.
#pragma once

#include "audit/findings/finding.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::checks {

// Reports each table that `tables` misses and `tables.exclude` does not name, where others of its
// family are read by a pattern for the numbers in which they differ.
void check_missed_shards(const inventory::RoutedTables& routed, const Report& report);

}  // namespace route_router::checks

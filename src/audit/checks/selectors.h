// The findings on the lists that select tables: the source's `tables` and `tables.exclude`, and a
// Kafka sink's topic mapping.
#pragma once

#include "audit/findings/finding.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::checks {

// unused_selector, for each entry that matches nothing. Some table must be selected.
void check_selectors(const inventory::RoutedTables& routed, const Report& report);

// The one finding where no table is selected, with what the entries show of the cause.
Finding nothing_selected(const inventory::RoutedTables& routed);

}  // namespace route_router::checks

// `unread_statement`: what the reader of a dump had to leave out.
#pragma once

#include "audit/findings/finding.h"
#include "tables/inventory/inventory.h"

namespace route_router::checks {

// The findings' lines are those of the file of tables, not of the pipeline.
void check_unread_statements(const inventory::Inventory& tables, const Report& report);

// The same for a dump of the sink's tables. Only their names are used, so a statement that leaves
// just one table's columns unknown is not reported.
void check_unread_sinks(const inventory::Inventory& existing, const Report& report);

}  // namespace route_router::checks

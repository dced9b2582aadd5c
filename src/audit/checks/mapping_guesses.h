// The usual slip in a topic mapping: it names source tables, while Kafka's sink sees the ids that
// routing gives them.
#pragma once

#include <vector>

#include "audit/checks/list_entries.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::checks {

// Explains each entry that matches routed source tables, and guesses at patterns for their sinks.
void guess_sink_ids(const inventory::RoutedTables& routed, const TableList& mapping,
                    std::vector<UnusedEntry>& unused);

}  // namespace route_router::checks

// Whether an edit of a pipeline is safe: every table is selected as before, with the same rows, and
// reaches the same sinks. Only a change of patterns, sinks and the mode can be shown to be; any
// other option might change the rows.
#pragma once

#include "flink/pipeline/rule_set.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::fix {

// Checked on each table of one inventory; proved, if a rule fails on one of them.
bool does_the_same(const inventory::RoutedTables& before, const inventory::RoutedTables& after);

// Proved for every table that there could be. False also where the proof does not succeed.
bool provably_does_the_same(const pipeline::RuleSet& before, const pipeline::RuleSet& after);

}  // namespace route_router::fix

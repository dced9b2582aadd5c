// Settings that Flink CDC takes without a word, and that do something else than their authors
// meant. Each comes from users' reports.
#pragma once

#include <vector>

#include "audit/findings/finding.h"
#include "flink/pipeline/rule_set.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::checks {

// Those that the pipeline alone shows.
void lint_pitfalls(const pipeline::RuleSet& rules, std::vector<Finding>& findings);

// sink_name, for the rules whose sinks are refused whatever the tables are. With tables, the sinks
// that they reach are checked instead.
void check_written_sinks(const pipeline::RuleSet& rules, const Report& report);

// work_table, for each one that the source selects.
void check_work_tables(const inventory::RoutedTables& routed, const Report& report);

}  // namespace route_router::checks

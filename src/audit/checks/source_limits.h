// Where a source does less than its options seem to say.
#pragma once

#include <vector>

#include "audit/findings/finding.h"
#include "flink/pipeline/rule_set.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::checks {

// Whether the job ends after its snapshot.
bool reads_only_snapshot(const pipeline::Document& document, const connectors::Connector& source);

// From the pipeline alone: an exclusion that the binlog reader does not know of.
void check_source_limits(const pipeline::RuleSet& rules, std::vector<Finding>& findings);

// altered_id, for each table whose rows come under another id than its own.
void check_altered_ids(const inventory::RoutedTables& routed, const Report& report);

// later_tables, once, if `tables` would take a further shard and the running job would miss it.
void check_later_tables(const inventory::RoutedTables& routed, const Report& report);

}  // namespace route_router::checks

// schema_change: what the running job does with the statements of migration files.
#pragma once

#include "audit/findings/finding.h"
#include "flink/pipeline/rule_set.h"
#include "tables/inventory/applied_change.h"

namespace route_router::checks {

// Each finding has its `statement`. The rules must not be refused.
void check_schema_changes(const pipeline::RuleSet& rules, routing::Mode mode,
                          const inventory::AppliedChange& change, const Report& report);

}  // namespace route_router::checks

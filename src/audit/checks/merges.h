// The findings on transforms, on tables' definitions, and on tables that share a sink. Each holds
// for any order in which the tables arrive.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "audit/findings/finding.h"
#include "flink/pipeline/rule_set.h"
#include "tables/live/key_outcome.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::checks {

// Those that need no tables.
void lint_transforms(const pipeline::RuleSet& rules, std::vector<Finding>& findings);

// Those that need tables: as many as their names, and their definitions if there are any, can show.
// Includes check_shared_sink() for each table downstream. `keys` is empty unless real key values
// were compared.
void check_merges(const merge::TransformedTables& job, std::span<const live::KeyOutcome> keys,
                  const Report& report);

// Takes a finding with the contribution that it is about, whose job its `rule` and `place` are in.
using SinkReport = std::function<void(const merge::Contribution&, const Finding&)>;

// `transform_gap`, `merge_columns`, `merge_key`, `key_collision` and `not_checked` for the tables
// that are one table downstream. They may have several sink ids and come from several jobs. `keys`
// may be null.
void check_shared_sink(std::span<const merge::Contribution> tables, const live::KeyOutcome* keys,
                       const SinkReport& report);

// `transform_changes`, for the tables that both read. They have the same inventory.
void check_transform_changes(const merge::TransformedTables& before,
                             const merge::TransformedTables& after, const Report& report);

// Sentences for a report's "checks not made". `job` is null if there are no tables.
std::vector<std::string> unchecked_merges(const pipeline::RuleSet& rules,
                                          const merge::TransformedTables* job);

}  // namespace route_router::checks

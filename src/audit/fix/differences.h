// Whether an edit of a pipeline is safe: every table is selected as before, with the same rows, and
// reaches the same sinks. Only a change of patterns, sinks and the mode can be shown to be; any
// other option might change the rows.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <utility>

#include "audit/migration/change.h"
#include "flink/pipeline/rule_set.h"

namespace route_router::fix {

// A rule or a transform: its block, and its number.
using Item = std::pair<std::string, std::size_t>;
// Each thing that two pipelines do differently, with the items that may be to blame, if any.
using Differences = std::set<std::set<Item>>;

// On the tables of `routed`. Without it, whatever is not proved alike for every table differs.
Differences differences_of(const pipeline::RuleSet& before, const pipeline::RuleSet& after,
                           const migration::Change* routed);

}  // namespace route_router::fix

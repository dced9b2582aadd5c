// The findings that need no inventory.
#pragma once

#include <optional>
#include <vector>

#include "audit/findings/finding.h"
#include "flink/pipeline/rule_set.h"
#include "flink/version.h"

namespace route_router::checks {

// The mode in force, or the default where the pipeline names an unknown one.
routing::Mode lenient_mode(const pipeline::RuleSet& rules, std::optional<routing::Mode> argument);

// Those on the pipeline first, then by rule. Never throws over bad rules.
std::vector<Finding> lint_rules(const pipeline::RuleSet& rules,
                                std::optional<routing::Mode> argument);

}  // namespace route_router::checks

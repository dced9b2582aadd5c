// Findings on the pipeline around the rules: its blocks, its mode and its source.
#pragma once

#include <optional>
#include <vector>

#include "audit/findings/finding.h"
#include "flink/pipeline/rule_set.h"

namespace route_router::checks {

void check_settings(const pipeline::RuleSet& rules, std::optional<routing::Mode> argument,
                    std::vector<Finding>& findings);

}  // namespace route_router::checks

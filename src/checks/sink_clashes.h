// The findings on tables and sinks that meet downstream: mixed_merge and sink_collision.
#pragma once

#include <span>
#include <string_view>

#include "findings/finding.h"
#include "pipeline/rule_set.h"

namespace route_router::checks {

// Reports in the order of the ids.
void check_sink_clashes(std::span<const std::string_view> ids, const pipeline::RuleSet& rules,
                        routing::Mode mode, const Report& report);

}  // namespace route_router::checks

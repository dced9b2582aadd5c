// The findings that an inventory shows table by table, and on the rules that it leaves unused.
#pragma once

#include <span>
#include <string_view>

#include "findings/finding.h"
#include "pipeline/rule_set.h"

namespace route_router::checks {

// Reports in the order of the ids, and then of the rules. Refused rules route nothing, and what
// follows from that alone is not reported.
void check_inventory(std::span<const std::string_view> ids, const pipeline::RuleSet& rules,
                     routing::Mode mode, const Report& report);

}  // namespace route_router::checks

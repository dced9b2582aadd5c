// Every check on one pipeline, in the order in which its findings are listed.
#pragma once

#include <optional>

#include "findings/finding.h"
#include "inventory/routed_tables.h"
#include "pipeline/rule_set.h"

namespace route_router::checks {

// Without `routed`, only the pipeline itself is checked. Never throws over bad rules.
void check_all(const pipeline::RuleSet& rules, std::optional<routing::Mode> asked_mode,
               const inventory::RoutedTables* routed, const Report& report);

// The finding's own line, or else that of its rule.
inline std::optional<int> line_of(const Finding& finding, const pipeline::Document& document) {
  return finding.line || !finding.rule ? finding.line : document.rules[*finding.rule].line;
}

}  // namespace route_router::checks

// Every check on one pipeline, in the order in which its findings are listed.
#pragma once

#include <optional>
#include <span>

#include "audit/findings/finding.h"
#include "flink/pipeline/rule_set.h"
#include "tables/live/key_outcome.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::checks {

// Without `tables`, only the pipeline itself is checked. `keys` is what real key values showed.
// Never throws over bad rules.
void check_all(const pipeline::RuleSet& rules, std::optional<routing::Mode> asked_mode,
               const merge::TransformedTables* tables, const Report& report,
               std::span<const live::KeyOutcome> keys = {});

// The finding's own line, or else that of its rule.
inline std::optional<int> line_of(const Finding& finding, const pipeline::Document& document) {
  return finding.line || !finding.rule ? finding.line : document.rules[*finding.rule].line;
}

}  // namespace route_router::checks

// Findings on one rule's `sink-table` and `replace-symbol`.
#pragma once

#include <cstddef>
#include <vector>

#include "audit/findings/finding.h"
#include "flink/routing/rule_spec.h"
#include "flink/routing/table_pattern.h"
#include "flink/version.h"

namespace route_router::checks {

// `source` is the rule's pattern, or null if the version refuses that.
void check_sink(std::size_t rule, const routing::RuleSpec& spec, const Version& version,
                const routing::TablePattern* source, std::vector<Finding>& findings);

}  // namespace route_router::checks

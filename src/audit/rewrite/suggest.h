// Writes the route rules for a mapping of tables to sinks. They route alike on 3.2 to 3.7.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/value.h"
#include "flink/routing/rule.h"

namespace route_router::rewrite {

// One of the table's sinks. Without a sink, no rule may match the table.
struct Wish {
  std::string_view table;
  std::optional<std::string_view> sink = {};
};

// The wishes may repeat, and their order makes no difference. The rules have been compiled and
// checked on every table. Throws Error, which names the tables, if there are no such rules.
std::vector<routing::RuleSpec> suggest_rules(std::span<const Wish> wishes);

// As a `rules` argument.
Value to_value(std::span<const routing::RuleSpec> rules);

}  // namespace route_router::rewrite

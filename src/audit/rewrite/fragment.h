// Suggests the routes and transforms of a pipeline, from its source's tables.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "flink/routing/rule.h"
#include "tables/inventory/expected_sinks.h"
#include "tables/inventory/inventory.h"
#include "tables/merge/key_cure.h"

namespace route_router::rewrite {

struct Fragment {
  std::vector<routing::RuleSpec> rules;
  std::vector<merge::CuredRule> transforms;  // they keep the keys of merged tables apart
  std::vector<std::string> notes;            // sentences on what was left undone, and why
};

// Merges each family of shards, as far as their definitions allow, into one table of the database,
// and gives each other table its own. Both throw Error as suggest_rules does.
Fragment suggest_for_database(const inventory::Inventory& tables, std::string_view database);

// No rule matches a table that has no sink in `expected`.
Fragment suggest_for_sinks(const inventory::Inventory& tables,
                           const inventory::ExpectedSinks& expected);

}  // namespace route_router::rewrite

// Ways to say on one version what a rule says on another, without naming tables, so that they also
// cover tables to come. They are proposals: the rewrite tries each on the inventory.
#pragma once

#include <bitset>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/migration/listing.h"
#include "flink/routing/rule.h"

namespace route_router::migration {

struct Translator {
  // The plainest first. `rule` is `spec` compiled for `like`, and `routes` is what it does there.
  std::vector<routing::RuleSpec> translate(const routing::RuleSpec& spec, const routing::Rule& rule,
                                           std::span<const Route> routes) const;

  const Version& like;
  const Version& run;
  std::bitset<4> part_counts;  // those that the inventory's ids have
};

// A whole-id pattern less what the others match. Throws regex::PatternError.
std::string yield_to(std::string_view pattern, std::span<const std::string_view> others);

}  // namespace route_router::migration

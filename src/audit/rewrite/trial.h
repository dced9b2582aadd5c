// Scores the proposed replacements of many rules, in one pass over the inventory.
#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/groups.h"
#include "flink/routing/rule.h"
#include "flink/version.h"

namespace route_router::rewrite {

// What the rewritten rules must do with each table.
struct Goals {
  struct Want {
    std::size_t rule = 0;
    std::string_view sink;
  };

  std::vector<std::string_view> ids;  // as the running version's router sees them
  Groups<Want> wants;                 // for each of those, in rule order
  std::vector<bool> moves = {};       // likewise, under the rules as typed; or empty
};

// How far a replacement is from doing just what its rule did.
struct Score {
  // More than this makes no readable pattern, so the lists below stop one past it.
  static constexpr std::size_t kMaxExceptions = 100;

  bool perfect() const { return !refused && faults == 0; }

  bool refused = false;
  std::size_t faults = 0;    // tables that it misses, misroutes or should not match
  bool moves_table = false;  // one of those moves under the rules as typed
  std::vector<std::string_view> wrongly_matched;  // those of them that it matches
  std::set<std::size_t> earlier;                  // the earlier rules that some of these belong to
};

// Rules that are proposed in the place of one.
struct Candidate {
  std::size_t rule;
  std::span<const routing::RuleSpec> replacement;
};

// A score for each candidate. The candidates are in rule order.
std::vector<Score> try_out(std::span<const Candidate> candidates, const Goals& goals,
                           const Version& run, routing::Mode mode);

}  // namespace route_router::rewrite

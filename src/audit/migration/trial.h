// Tries replacements for many rules in one pass over the inventory.
#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "flink/routing/rule_spec.h"
#include "flink/version.h"

namespace route_router::migration {

// What the rewritten rules must do with one table.
struct Goal {
  struct Want {
    std::size_t rule;
    std::string_view sink;
  };

  std::string_view id;      // as the running version's router sees it
  std::vector<Want> wants;  // in rule order
  bool moves = true;        // under the rules as typed
};

// How far a replacement is from doing just what its rule did.
struct Score {
  // More than this makes no readable pattern, so the lists below stop one past it.
  static constexpr std::size_t kMaxExceptions = 100;

  bool perfect() const { return !refused && faults == 0; }

  bool refused = false;
  std::size_t faults = 0;                 // tables that it misses, misroutes or should not match
  bool moves_table = false;               // one of those moves
  std::vector<std::string_view> spoiled;  // those that it matches
  std::set<std::size_t> earlier;          // the earlier rules that some of these belong to
};

struct Entry {
  std::size_t rule;
  std::span<const routing::RuleSpec> replacement;
};

// A score for each entry. The entries are in rule order.
std::vector<Score> try_out(std::span<const Entry> entries, std::span<const Goal> goals,
                           const Version& run, routing::Mode mode);

}  // namespace route_router::migration

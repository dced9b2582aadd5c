// Rules that might do on one version what a rule does on another. They are only proposals: the
// rewrite tries each on the inventory (trial.h).
#pragma once

#include <bitset>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "flink/routing/rule.h"
#include "flink/version.h"

namespace route_router::rewrite {

// Printed ids.
struct Route {
  std::string_view table;
  std::string_view sink;
};

// The `replace-symbol` of new rules.
inline constexpr std::string_view kSymbol = "<>";

// The ways to write the sink with kSymbol for the table's own name, from its last place there.
std::vector<std::string> sinks_with_symbol(const Route& route);

// Writes rules that name their tables one by one: what the rewrite falls back on.
class Lister {
 public:
  // `exact_case` is for an inventory with ids that differ only in letter case.
  Lister(const Version& run, bool exact_case);

  // Rules that match each of these tables once. They have the description of `origin`.
  std::vector<routing::RuleSpec> list(std::span<const Route> routes,
                                      const routing::RuleSpec& origin) const;

  // The pattern less these tables; part by part, less all tables of their names. Throws
  // regex::PatternError.
  std::string exclude(std::string_view pattern, std::span<const std::string_view> tables) const;

 private:
  std::vector<std::string> patterns_for(std::vector<std::string_view> tables) const;

  const Version& run_;
  std::string flag_;
};

// Says on `run` what a rule says on `like` without naming tables, so that tables to come are
// covered too.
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

}  // namespace route_router::rewrite

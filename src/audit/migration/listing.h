// Rules that name their tables one by one: what the rewrite falls back on.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "flink/routing/rule_spec.h"
#include "flink/version.h"

namespace route_router::migration {

// Printed ids.
struct Route {
  std::string_view table;
  std::string_view sink;
};

inline constexpr std::string_view kSymbol = "<>";

// The sink with kSymbol for the table's own name; empty if it does not hold that name.
std::string with_symbol(const Route& route);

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

}  // namespace route_router::migration

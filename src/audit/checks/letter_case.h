// case_mismatch: a rule and a table that match on some versions only, since all but 3.6 ignore
// letter case.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "audit/checks/pattern_set.h"
#include "audit/findings/finding.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::checks {

// The pattern, with letter case ignored on every version.
std::string ignoring_case(std::string_view typed);

class CaseCheck {
 public:
  CaseCheck(const inventory::RoutedTables& routed, const Report& report);

  // Compares the rules that applied with those that would if letter case were treated otherwise.
  void check(std::size_t table, const routing::TableId& id);

 private:
  // The rules' patterns in that dialect, and with letter case treated otherwise.
  PatternSet& patterns(std::optional<PatternSet>& cache, routing::Dialect dialect) const;
  std::string_view pattern_of(std::size_t rule) const;
  void report(std::size_t table, std::size_t rule, std::string_view consequence) const;

  const inventory::RoutedTables& routed_;
  const Report& report_;
  bool rules_have_upper_case_;
  std::optional<PatternSet> in_own_dialect_;
  std::optional<PatternSet> over_whole_id_;
};

}  // namespace route_router::checks

// Where to point in the pipeline when a table goes elsewhere than it should, or than it used to.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/checks/near_rules.h"
#include "audit/findings/finding.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::checks {

class WrongSinks {
 public:
  // With `old`, what was edited since is the first suspect.
  explicit WrongSinks(const inventory::RoutedTables& routed,
                      const pipeline::Document* old = nullptr);

  struct Wanted {
    std::string_view sink;
    std::string_view written = {};  // as the `sink-table` of the rule that should lead there
  };

  // Sets the finding's `rule` and `place`.
  void blame(Finding& finding, std::size_t table, std::span<const Wanted> wanted);

 private:
  Place place_of(std::size_t table, std::span<const Wanted> wanted);
  Place selection_place(std::size_t table) const;
  bool matches(std::size_t rule, std::size_t table) const;

  const inventory::RoutedTables& routed_;
  const pipeline::Document* old_;
  std::map<std::string_view, std::size_t> rule_by_sink_;
  std::vector<bool> is_edited_;
  std::optional<NearRules> near_;
};

// `"a" and "b"`, or `no sink`.
std::string sinks_in_words(std::span<const std::string_view> sinks);

}  // namespace route_router::checks

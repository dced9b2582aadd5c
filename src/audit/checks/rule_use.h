// What became of each rule over an inventory, and so why one routes nothing.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/checks/pattern_set.h"
#include "audit/findings/finding.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::checks {

class RuleUse {
 public:
  explicit RuleUse(const inventory::RoutedTables& routed);

  void note(std::size_t table);
  // The rule would route this unrouted table if it were repaired.
  void note_repair(std::string_view table, const PatternSet::Member& repair);

  bool any_used() const { return std::ranges::any_of(uses_, &Use::used); }
  // The unused_rule finding, if the rule has earned it.
  std::optional<Finding> unused(std::size_t rule) const;

 private:
  struct Use {
    bool used = false;
    // The best explanation so far, and a table that shows it.
    enum class Reason : std::uint8_t {
      kNone,
      kNoTable,  // it matches a view or the like
      kRepair,
      kExcluded,
      kOutranked
    } reason = Reason::kNone;
    std::string_view table;
    std::size_t winner = 0;
    const PatternSet::Member* repair = nullptr;
    schema::Kind kind = schema::Kind::kTable;
  };

  PatternSet& own_patterns();

  const inventory::RoutedTables& routed_;
  const pipeline::RuleSet& rules_;
  std::vector<Use> uses_;
  std::optional<PatternSet> own_patterns_;
};

}  // namespace route_router::checks

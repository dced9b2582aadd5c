#include "checks/all.h"

#include <algorithm>

#include "checks/inventory.h"
#include "checks/lint.h"
#include "checks/sink_clashes.h"

namespace route_router::checks {

void check_all(const pipeline::RuleSet& rules, std::optional<routing::Mode> asked_mode,
               const inventory::RoutedTables* routed, const Report& report) {
  std::ranges::for_each(lint_rules(rules, asked_mode), report);
  if (routed == nullptr) return;
  check_inventory(*routed, report);
  check_sink_clashes(*routed, report);
}

}  // namespace route_router::checks

#include "audit/checks/all.h"

#include <algorithm>

#include "audit/checks/inventory.h"
#include "audit/checks/lint.h"
#include "audit/checks/merges.h"
#include "audit/checks/sink_clashes.h"
#include "audit/checks/source_ready.h"
#include "audit/checks/unread_statements.h"

namespace route_router::checks {

void check_all(const pipeline::RuleSet& rules, std::optional<routing::Mode> asked_mode,
               const merge::TransformedTables* tables, const Report& report,
               std::span<const live::KeyOutcome> keys) {
  std::ranges::for_each(lint_rules(rules, asked_mode), report);
  if (tables == nullptr) return;
  check_unread_statements(tables->routed.tables, report);
  check_inventory(tables->routed, report);
  check_tables_ready(tables->routed, report);
  check_sink_clashes(tables->routed, report);
  check_merges(*tables, keys, report);
}

}  // namespace route_router::checks

#include "audit/checks/all.h"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "audit/checks/source_ready.h"
#include "base/interrupt.h"

namespace route_router::checks {
namespace {

bool selects_any_table(const inventory::RoutedTables& routed) {
  for (std::size_t table = 0; table < routed.size(); ++table) {
    poll_interrupt();
    if (routed.status(table) != pipeline::Status::kExcluded) return true;
  }
  return false;
}

}  // namespace

routing::Mode lenient_mode(const pipeline::RuleSet& rules,
                           std::optional<routing::Mode> asked_mode) {
  try {
    return routing::effective_mode(asked_mode, rules.document().route_mode, rules.version());
  } catch (const Error&) {
    return routing::Mode::kAllMatch;
  }
}

std::vector<Finding> lint_rules(const pipeline::RuleSet& rules,
                                std::optional<routing::Mode> asked_mode) {
  std::vector<Finding> findings;
  const Report report = append_to(findings);
  check_file(rules.document(), rules.version(), report);
  check_source_patterns(rules, report);
  check_route_mode(rules, asked_mode, report);
  check_binlog_exclusion(rules, report);
  lint_transforms(rules, report);
  check_route_rules(rules, report);
  prove_rules(rules.router(), lenient_mode(rules, asked_mode), report);
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    poll_interrupt();
    return a.rule < b.rule;
  });
  return findings;
}

void check_inventory(const inventory::RoutedTables& routed, const Report& report) {
  if (!selects_any_table(routed)) return report_nothing_selected(routed, report);
  check_table_routes(routed, report);
  check_selectors(routed, report);
  check_missed_shards(routed, report);
  check_altered_ids(routed, report);
  check_later_tables(routed, report);
}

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

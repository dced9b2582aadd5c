

#include "audit/checks/column_types.h"
#include "audit/checks/source_ready.h"
#include "audit/checks/support.h"

namespace route_router::checks {

routing::Mode lenient_mode(const RuleSet& rules, std::optional<routing::Mode> asked_mode) {
  return answer_or(routing::Mode::kAllMatch, [&] {
    return routing::effective_mode(asked_mode, rules.document().route_mode, rules.version());
  });
}

std::vector<Finding> lint_rules(const RuleSet& rules, std::optional<routing::Mode> asked_mode) {
  std::vector<Finding> findings;
  const Report report = append_to(findings);
  check_file(rules.document(), rules.version(), report);
  check_source_patterns(rules, report);
  check_route_mode(rules, asked_mode, report);
  check_binlog_exclusion(rules, report);
  lint_pitfalls(rules, report);
  lint_transforms(rules, report);
  check_route_rules(rules, report);
  prove_rules(rules.router(), lenient_mode(rules, asked_mode), report);
  std::ranges::stable_sort(findings, kPolledLess, &Finding::rule);
  return findings;
}

void check_inventory(const RoutedTables& routed, const Report& report) {
  std::size_t table = 0;
  while (table < routed.size() && routed.status(table) == Status::kExcluded) ++table;
  if (table == routed.size()) return report(nothing_selected(routed));
  check_table_routes(routed, report);
  check_selectors(routed, report);
  check_missed_shards(routed, report);
  check_altered_ids(routed, report);
  check_later_tables(routed, report);
  check_work_tables(routed, report);
}

void check_all(const RuleSet& rules, std::optional<routing::Mode> asked_mode,
               const TransformedTables* tables, const Report& report,
               std::span<const live::KeyOutcome> keys) {
  std::ranges::for_each(lint_rules(rules, asked_mode), report);
  if (tables == nullptr) return check_written_sinks(rules, report);
  check_unread_statements(tables->routed.tables, report);
  check_inventory(tables->routed, report);
  check_tables_ready(tables->routed, report);
  check_sink_clashes(tables->routed, report);
  for (const FaultyColumns& columns : find_faulty_columns(*tables)) report(columns.finding);
  check_merges(*tables, keys, report);
}

}  // namespace route_router::checks

// The functions that return findings. None raises over bad rules.
#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "checks/inventory.h"
#include "checks/lint.h"
#include "checks/sink_clashes.h"
// PostgreSQL's headers come last.
#include "pg/call.h"
#include "pg/rows.h"

namespace route_router::pg {
namespace {

struct Place {
  std::optional<std::size_t> rule_no;
  std::optional<int> line;
};

Place place_of(std::optional<std::size_t> rule, const pipeline::RuleSet& rules) {
  return rule ? Place{*rule + 1, rules.document().rules[*rule].line} : Place{};
}

void add_finding(Rows& rows, const pipeline::RuleSet& rules, const Finding& finding) {
  const auto [rule_no, line] = place_of(finding.rule, rules);
  std::optional<std::string_view> hint;
  if (!finding.hint.empty()) hint = finding.hint;
  rows.add(name_of(finding.severity), finding.code.name(), rule_no,
           finding.line ? finding.line : line, finding.table_id, finding.sink_table,
           finding.message, hint, finding.details);
}

// The arguments tables, rules, mode and version.
struct Inventory {
  explicit Inventory(Call& call)
      : asked_mode(routing::parse_mode_argument(call.text(2))),
        rules(call.lenient_rules({.rules = 1, .mode = 2, .version = 3})),
        mode(checks::lenient_mode(rules, asked_mode)),
        tables(read_table_ids(call.datum(0))),
        routed(tables, rules, mode) {}

  std::optional<routing::Mode> asked_mode;
  const pipeline::RuleSet& rules;
  routing::Mode mode;
  inventory::Inventory tables;
  inventory::RoutedTables routed;
};

}  // namespace

SQL_FUNCTION(route_lint) {
  const auto mode = routing::parse_mode_argument(call.text(1));
  const pipeline::RuleSet& rules = call.lenient_rules({.rules = 0, .mode = 1, .version = 2});
  Rows rows(call.fcinfo);
  for (const Finding& finding : checks::lint_rules(rules, mode)) {
    add_finding(rows, rules, finding);
  }
  return Rows::kDone;
}

SQL_FUNCTION(route_audit) {
  const Inventory inventory(call);
  Rows rows(call.fcinfo);
  const Report report = [&](const Finding& finding) {
    add_finding(rows, inventory.rules, finding);
  };
  std::ranges::for_each(checks::lint_rules(inventory.rules, inventory.asked_mode), report);
  checks::check_inventory(inventory.routed, report);
  checks::check_sink_clashes(inventory.routed, report);
  return Rows::kDone;
}

SQL_FUNCTION(route_shared_deliveries) {
  const Inventory inventory(call);
  Rows rows(call.fcinfo);
  const auto& arrivals = inventory.routed.arrivals();
  const bool trusts_unrouted =
      inventory.rules.is_readable() && inventory.rules.router().faults().empty();
  for (std::size_t name = 0; name < arrivals.size(); ++name) {
    if (arrivals[name].size() < 2) continue;
    for (const auto& each : arrivals[name]) {
      if (!each.rule && !trusts_unrouted) continue;
      const auto [rule_no, line] = place_of(each.rule, inventory.rules);
      rows.add(std::size_t{each.table}, inventory.tables.id(each.table), rule_no, line,
               inventory.routed.sink(each.sink));
    }
  }
  return Rows::kDone;
}

}  // namespace route_router::pg

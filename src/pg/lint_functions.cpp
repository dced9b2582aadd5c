// The functions that return findings. None raises over bad rules.
#include "checks/all.h"
#include "checks/lint.h"
#include "findings/explanation.h"
// PostgreSQL's headers come last.
#include "pg/call.h"
#include "pg/finding_rows.h"

namespace route_router::pg {

SQL_FUNCTION(route_lint) {
  const auto mode = routing::parse_mode_argument(call.text(1));
  const pipeline::RuleSet& rules = call.lenient_rules({.rules = 0, .mode = 1, .version = 2});
  Rows rows(call.fcinfo);
  checks::check_all(rules, mode, nullptr, finding_rows(rows, rules.document()));
  return Rows::kDone;
}

SQL_FUNCTION(route_audit) {
  const auto mode = routing::parse_mode_argument(call.text(2));
  const pipeline::RuleSet& rules = call.lenient_rules({.rules = 1, .mode = 2, .version = 3});
  const inventory::Inventory tables = call.tables(0);
  const inventory::RoutedTables routed(tables, rules, checks::lenient_mode(rules, mode));
  const merge::TransformedTables transformed(routed);
  Rows rows(call.fcinfo);
  checks::check_all(rules, mode, &transformed, finding_rows(rows, rules.document()));
  return Rows::kDone;
}

SQL_FUNCTION(route_registry) {
  Rows rows(call.fcinfo);
  for (const Explanation& each : explanations()) {
    rows.add(each.code.name(), severities_of(each.code), each.summary, each.help);
  }
  return Rows::kDone;
}

}  // namespace route_router::pg

// The functions on tables' definitions, and on what a merge makes of them.
#include "checks/all.h"
#include "checks/lint.h"
#include "checks/merges.h"
#include "merge/sink.h"
// PostgreSQL's headers come last.
#include "pg/call.h"
#include "pg/definitions.h"
#include "pg/finding_rows.h"
#include "pg/this_database.h"

namespace route_router::pg {

SQL_FUNCTION(route_sinks) {
  const auto [rules, mode] = call.routing({.rules = 1, .mode = 2, .version = 3});
  rules.check_selection();
  const inventory::Inventory tables = read_definitions(call.datum(0));
  const inventory::RoutedTables routed(tables, rules, mode);
  Rows rows(call.fcinfo);
  merge::for_each_sink(merge::TransformedTables(routed), 1, [&](const merge::SinkRow& row) {
    rows.add(row.sink_table, table_ids(row.tables),
             row.merged.columns ? std::optional(columns_value(row.merged)) : std::nullopt,
             row.merged.key, row.merged.error);
  });
  return Rows::kDone;
}

SQL_FUNCTION(route_check) {
  const auto mode = routing::parse_mode_argument(call.text(2));
  const pipeline::RuleSet& rules = call.lenient_rules({.rules = 1, .mode = 2, .version = 3});
  const inventory::Inventory tables = read_definitions(call.datum(0));
  const inventory::RoutedTables routed(tables, rules, checks::lenient_mode(rules, mode));
  const merge::TransformedTables transformed(routed);
  Rows rows(call.fcinfo);
  checks::check_all(rules, mode, &transformed, finding_rows(rows, rules.document()));
  return Rows::kDone;
}

SQL_FUNCTION(route_merge_check) {
  const auto mode = routing::parse_mode_argument(call.text(1));
  const inventory::Inventory tables = read_this_catalog();
  const pipeline::RuleSet& rules = call.lenient_rules({.rules = 0, .mode = 1, .version = 2});
  const inventory::RoutedTables routed(tables, rules, checks::lenient_mode(rules, mode));
  Rows rows(call.fcinfo);
  const Report report = finding_rows(rows, rules.document());
  for (const Finding& finding : checks::lint_rules(rules, mode)) {
    if (finding.severity == Severity::kError) report(finding);
  }
  checks::compare_merged_tables(merge::TransformedTables(routed), report);
  return Rows::kDone;
}

}  // namespace route_router::pg

// What the source selects, and where the tables of an inventory go.
#include "inventory/plan_rows.h"
// PostgreSQL's headers come last.
#include "pg/call.h"
#include "pg/rows.h"

namespace route_router::pg {

SQL_FUNCTION(route_selects) {
  const pipeline::RuleSet& rules = call.lenient_rules({.rules = 1, .mode = -1, .version = 2});
  rules.check_selection();
  return BoolGetDatum(rules.selection().selects(call.text(0)));
}

SQL_FUNCTION(route_plan) {
  auto [rules, mode] = call.routing({.rules = 1, .mode = 2, .version = 3});
  rules.check_selection();
  const inventory::Inventory tables = call.tables(0);
  Rows rows(call.fcinfo);
  inventory::for_each_plan_row({tables, rules, mode}, [&](const inventory::PlanRow& row) {
    rows.add(row.source_table, row.status, row.rule_no, row.sink_table, row.description, row.error);
  });
  return Rows::kDone;
}

}  // namespace route_router::pg

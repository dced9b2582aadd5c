// What the source selects, and where the tables of an inventory go.
#include "tables/inventory/plan_rows.h"
// PostgreSQL's headers come last.
#include "pg/arguments.h"
#include "pg/rows.h"

namespace route_router::pg {

SQL_FUNCTION(route_selects) {
  const pipeline::RuleSet& rules = call.lenient_rules({.rules = 1, .mode = -1, .version = 2});
  rules.check_selection();
  return BoolGetDatum(rules.selection().selects(call.text(0)));
}

SQL_FUNCTION(route_plan) {
  const OnePipeline given(call);
  const std::optional<Relids> relids = given.relids();
  auto [rules, mode] = call.routing(given.rules);
  rules.check_selection();
  Rows rows(call.fcinfo);
  inventory::for_each_plan_row({given.tables, rules, mode}, [&](const inventory::PlanRow& row) {
    const auto add = [&](const auto&... relid) {
      rows.add(row.source_table, row.status, row.rule_no, row.sink_table, row.description,
               row.error, relid...);
    };
    relids ? add(relids->find(row.source_table)) : add();
  });
  return Rows::kDone;
}

}  // namespace route_router::pg

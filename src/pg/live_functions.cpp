// The functions that read this database's tables.
#include <chrono>
#include <optional>

#include "flink/schema/definition_json.h"
#include "pg/this_database.h"
#include "tables/inventory/routed_tables.h"
#include "tables/live/catalog.h"
#include "tables/live/key_check.h"
// PostgreSQL's headers come last.
#include "pg/call.h"
#include "pg/rows.h"

extern "C" {
#include <utils/timestamp.h>
}

namespace route_router::pg {

// NULL for an index, a sequence or a table that is gone, as PostgreSQL's own functions give.
SQL_FUNCTION(route_definition) {
  ThisDatabase database;
  const auto definition = live::read_definition(database, DatumGetObjectId(call.datum(0)));
  call.fcinfo->isnull = !definition;
  return definition ? json_datum(schema::to_value(*definition)) : 0;
}

SQL_FUNCTION(route_key_collisions) {
  using Seconds = std::chrono::duration<double>;
  const Interval& budget = *DatumGetIntervalP(call.datum(3));
  const live::KeyOptions options = {.budget = Seconds(std::chrono::months(budget.month)) +
                                              std::chrono::days(budget.day) +
                                              Seconds(std::chrono::microseconds(budget.time)),
                                    .shows_values = DatumGetBool(call.datum(4))};
  if (options.budget <= Seconds(0)) {
    throw Error(ErrorKind::kInvalidValue, "time_budget must be more than zero");
  }
  const auto [rules, mode] = call.routing({.rules = 0, .mode = 1, .version = 2});
  rules.check_selection();
  ThisDatabase database;
  const inventory::Inventory tables = live::read_catalog(database);
  const auto outcomes =
      live::check_keys(database, inventory::RoutedTables(tables, rules, mode), options);
  Rows rows(call.fcinfo);
  for (const live::KeyOutcome& outcome : outcomes) {
    rows.add(outcome.sink_table, name_of(outcome.result), outcome.lost_rows, outcome.compared_rows,
             outcome.key.empty() ? std::nullopt : std::optional(outcome.key), outcome.table_id,
             outcome.other_table, outcome.example_key, outcome.reason);
  }
  return Rows::kDone;
}

}  // namespace route_router::pg

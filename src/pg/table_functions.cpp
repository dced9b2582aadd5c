// The functions on inventories: reading them, where their tables go, and what their keys hold.
#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "flink/schema/definition.h"
#include "tables/inventory/reader.h"
#include "tables/inventory/routed_tables.h"
#include "tables/live/catalog.h"
#include "tables/live/key_check.h"
#include "tables/merge/sink.h"
// PostgreSQL's headers come last.
#include "pg/arguments.h"
#include "pg/call.h"
#include "pg/datum.h"
#include "pg/rows.h"
#include "pg/this_database.h"

extern "C" {
#include <utils/timestamp.h>
}

namespace route_router::pg {
namespace {

void warn_of(std::span<const inventory::UnreadStatement> unread) {
  for (const auto& statement : unread) tell_client(WARNING, ERRCODE_WARNING, describe(statement));
}

}  // namespace

SQL_FUNCTION(route_inventory) {
  const auto [ids, unread] = inventory::read_table_ids(call.text(0));
  warn_of(unread);
  return text_array_datum(std::vector<std::string_view>(ids.begin(), ids.end()));
}

SQL_FUNCTION(route_definitions) {
  const inventory::Inventory tables = inventory::read_inventory(call.text(0), call.text(1));
  warn_of(tables.unread);
  Rows rows(call.fcinfo);
  for (std::size_t table = 0; table < tables.size(); ++table) {
    rows.add(schema::to_value(tables.definition(table)));
  }
  return Rows::kDone;
}

SQL_FUNCTION(route_selects) {
  const pipeline::RuleSet& rules = call.lenient_rules({.rules = 1, .mode = -1, .version = 2});
  rules.check_selection();
  return BoolGetDatum(rules.selection().selects(call.text(0)));
}

SQL_FUNCTION(route_plan) {
  const OnePipeline given(call);
  auto [rules, mode] = call.selecting(given.rules);
  Rows rows(call.fcinfo);
  inventory::for_each_plan_row({given.tables, rules, mode}, [&](const inventory::PlanRow& row) {
    const auto add = [&](const auto&... relid) {
      rows.add(row.source_table, row.status, row.rule_no, row.sink_table, row.description,
               row.error, relid...);
    };
    given.relids ? add(given.relids->find(row.source_table)) : add();
  });
  return Rows::kDone;
}

SQL_FUNCTION(route_sinks) {
  const OnePipeline given(call, read_definitions);
  const auto [rules, mode] = call.selecting(given.rules);
  const inventory::RoutedTables routed(given.tables, rules, mode);
  Rows rows(call.fcinfo);
  merge::for_each_sink(merge::TransformedTables(routed), 1, [&](const merge::SinkRow& row) {
    rows.add(row.sink_table, table_ids(row.tables),
             row.merged.columns ? std::optional(columns_value(row.merged)) : std::nullopt,
             row.merged.key, row.merged.error);
  });
  return Rows::kDone;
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
  const auto [rules, mode] = call.selecting({.rules = 0, .mode = 1, .version = 2});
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

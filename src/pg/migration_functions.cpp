// The functions on a change: route_diff, route_migration_plan and route_rewrite.
#include <string>

#include "audit/migration/change.h"
#include "audit/migration/plan.h"
#include "audit/rewrite/rewrite.h"
// PostgreSQL's headers come last.
#include "pg/arguments.h"
#include "pg/rows.h"

namespace route_router::pg {
namespace {

// An Error says which side it is about.
Call::Routing side_of(Call& call, const std::string& label, RuleArguments arguments) {
  try {
    return call.selecting(arguments);
  } catch (Error& error) {
    error.message.insert(0, label + ": ");
    throw;
  }
}

// The arguments that route_diff and route_migration_plan share.
struct BothSides : TwoPipelines {
  explicit BothSides(Call& call)
      : TwoPipelines(call),
        old_side(side_of(call, "old rules", old_rules)),
        new_side(side_of(call, "new rules", new_rules)) {}

  Call::Routing old_side;
  Call::Routing new_side;
  inventory::RoutedTables before{tables, old_side.rules, old_side.mode};
  inventory::RoutedTables after{tables, new_side.rules, new_side.mode};
  migration::Change change{before, after};
};

}  // namespace

SQL_FUNCTION(route_diff) {
  const BothSides sides(call);
  Rows rows(call.fcinfo);
  for (const auto& [table, causes] : migration::find_moves(sides.change)) {
    rows.add(sides.tables.id(table), migration::sinks_of(sides.before, table),
             migration::sinks_of(sides.after, table), migration::names_of(causes),
             sides.change.error(table));
  }
  return Rows::kDone;
}

SQL_FUNCTION(route_migration_plan) {
  const BothSides sides(call);
  const migration::TransformChanges transforms(merge::TransformedTables(sides.before),
                                               merge::TransformedTables(sides.after));
  const migration::Change change = {sides.before, sides.after, &transforms};
  const migration::Plan plan(change, change.existing(&sides.existing, migration::Extent::kPartial));
  Rows rows(call.fcinfo);
  std::size_t number = 0;
  for (const migration::Step& step : plan.steps()) {
    rows.add(++number, name_of(step.action), step.old_sink, step.new_sink, plan.source_tables(step),
             plan.statement(step), plan.undo(step), plan.note(step), plan.final_sink(step),
             step.stale_data, step.savepoint_ok);
  }
  return Rows::kDone;
}

SQL_FUNCTION(route_rewrite) {
  auto [rules, mode] = call.selecting({.rules = 1, .mode = 4, .version = 2});
  const inventory::Inventory tables = call.tables(0);
  const Datum result = json_datum(
      rewrite::for_version(read_json(call.datum(1)), {tables, rules, mode},
                           find_version(call.text(3)), routing::parse_mode_argument(call.text(4))));
  check_document_size(result, "the rewritten rules are");
  return result;
}

}  // namespace route_router::pg

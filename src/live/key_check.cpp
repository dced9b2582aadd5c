#include "live/key_check.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/interrupt.h"
#include "live/catalog.h"
#include "live/key_plan.h"
#include "merge/transformed_tables.h"

namespace route_router::live {
namespace {

bool is_shared(std::span<const inventory::Delivery> arrivals) {
  return !arrivals.empty() && arrivals.front().table != arrivals.back().table;
}

// Mere names.
inventory::Inventory tables_that_share(const inventory::RoutedTables& routed) {
  std::vector<std::string_view> ids;
  for (std::size_t sink = 0; sink < routed.arrivals().size(); ++sink) {
    poll_interrupt();
    if (!is_shared(routed.arrivals()[sink])) continue;
    for (const auto& delivery : routed.arrivals()[sink]) {
      ids.push_back(routed.tables.id(delivery.table));
    }
  }
  return inventory::Inventory(ids);
}

// Gives the tables the server's definitions, and returns its names for them.
std::vector<TableName> look_up(Connection& connection, inventory::Inventory& tables) {
  std::vector<TableName> names(tables.size());
  inventory::InventoryBuilder builder;
  for (std::string_view id : tables.ids()) builder.add({std::string(id)});
  for_each_table(connection, [&](const TableName& name, const schema::Definition& definition) {
    if (const auto table = name.find_in(tables)) {
      names[*table] = name;
      builder.add({std::string(tables.id(*table)), definition.kind, definition.shape});
    }
  });
  tables = std::move(builder).finish();
  return names;
}

std::vector<SharedSink> plan_sinks(const inventory::RoutedTables& routed,
                                   std::span<const TableName> names) {
  const merge::TransformedTables job(routed);
  std::vector<SharedSink> sinks;
  for (std::size_t sink = 0; sink < routed.arrivals().size(); ++sink) {
    if (!is_shared(routed.arrivals()[sink])) continue;
    std::vector<merge::Contribution> tables = merge::contributions_of(job, routed.arrivals()[sink]);
    // A table that arrives under two spellings of the sink writes the same rows twice.
    const auto repeats = std::ranges::unique(tables, {}, &merge::Contribution::table_id);
    tables.erase(repeats.begin(), repeats.end());
    sinks.push_back(plan_comparison(tables, names));
  }
  std::ranges::sort(sinks, {}, [](const SharedSink& sink) -> const std::string& {
    return sink.outcome.sink_table;
  });
  return sinks;
}

}  // namespace

std::vector<KeyOutcome> check_keys(Connection& connection, const inventory::RoutedTables& routed,
                                   const KeyOptions& options) {
  inventory::Inventory tables = tables_that_share(routed);
  std::vector<KeyOutcome> outcomes;
  if (tables.size() == 0) return outcomes;
  connection.in_snapshot([&] {
    const std::vector<TableName> names = look_up(connection, tables);
    std::vector<SharedSink> sinks =
        plan_sinks(inventory::RoutedTables(tables, routed.rules, routed.mode), names);
    compare_keys(connection, sinks, options);
    for (SharedSink& sink : sinks) outcomes.push_back(std::move(sink.outcome));
  });
  return outcomes;
}

}  // namespace route_router::live

// What a merge makes of tables' columns and keys.
#include "tables/merge/sink.h"
// PostgreSQL's headers come last.
#include "pg/arguments.h"
#include "pg/rows.h"

namespace route_router::pg {

SQL_FUNCTION(route_sinks) {
  const OnePipeline given(call, read_definitions);
  const auto [rules, mode] = call.routing(given.rules);
  rules.check_selection();
  const inventory::RoutedTables routed(given.tables, rules, mode);
  Rows rows(call.fcinfo);
  merge::for_each_sink(merge::TransformedTables(routed), 1, [&](const merge::SinkRow& row) {
    rows.add(row.sink_table, table_ids(row.tables),
             row.merged.columns ? std::optional(columns_value(row.merged)) : std::nullopt,
             row.merged.key, row.merged.error);
  });
  return Rows::kDone;
}

}  // namespace route_router::pg

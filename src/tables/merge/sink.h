// What a sink becomes as its tables arrive. The first creates it and gives it its key for good;
// each later one may add columns and widen types (SchemaCoordinator, SchemaDerivator).
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"
#include "flink/schema/type.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::merge {

struct SinkColumn {
  std::string_view name;
  schema::Type type;
};

struct MergedSink {
  // Unset where the job stops, or where some table's columns or transforms are not known.
  std::optional<std::vector<SinkColumn>> columns;
  // Empty if there is none; unset if that is not known.
  std::optional<std::vector<std::string>> key;
  std::optional<std::string> error;  // why the job stops
};

// The tables arrive in the order given, which has one at least. Each is merged as its own job's
// version and settings say.
MergedSink merge_sink(std::span<const Contribution> tables);

// A row of route_sinks.
struct SinkRow {
  std::string_view sink_table;
  std::span<const Contribution> tables;  // in the order of their ids' bytes
  MergedSink merged;
};

// One row for each sink id that has that many tables at least, in the order of its bytes. A row
// lasts only for its visit.
void for_each_sink(const TransformedTables& job, std::size_t least_tables,
                   const std::function<void(const SinkRow&)>& visit);

std::vector<std::string_view> table_ids(std::span<const Contribution> tables);
// An array of {name, type, nullable}, or null.
Value columns_value(const MergedSink& sink);
// {sink_table, source_tables, columns, primary_key, error}
Value to_value(const SinkRow& row);

}  // namespace route_router::merge

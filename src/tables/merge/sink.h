// What a sink becomes as its tables arrive.
//
// The first table creates the sink and gives it its key for good. Each later one may add columns
// and widen types (Flink CDC's SchemaCoordinator and SchemaDerivator). merge_sink follows one order
// of arrival. A real job has no fixed order, so ColumnRisks finds the worst over all of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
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

struct ColumnRisk {
  enum class Level : std::uint8_t { kNone, kAdapts, kLosesData, kStopsJob };

  Level level = Level::kNone;
  std::string outcome = {};  // a clause that names the column; empty for kNone
};

// The worst that can happen to each column of a sink, over all orders in which one job's tables may
// arrive. Columns merge independently, so it is enough to find every type that one can pass
// through.
class ColumnRisks {
 public:
  explicit ColumnRisks(const TransformedTables& job) : job_(job) {}

  // Add all outputs before asking for a risk. Each must be is_complete().
  void add(const Output& output);
  const ColumnRisk& risk_of(std::string_view column);

 private:
  struct Seen {
    std::set<schema::Type> types;  // the known ones
    std::size_t outputs = 0;
    std::optional<ColumnRisk> risk;
  };

  const TransformedTables& job_;
  std::size_t outputs_ = 0;
  std::unordered_map<std::string_view, Seen> columns_;
};

}  // namespace route_router::merge

// What one pipeline delivers for each table of an inventory. Tables of one shape that match the
// same transforms share an Output, so the work grows with the shapes, not with the tables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "flink/connectors/sinks.h"
#include "flink/pipeline/transforms.h"
#include "flink/schema/source_types.h"
#include "tables/inventory/routed_tables.h"
#include "tables/merge/output.h"

namespace route_router::merge {

// What the job does when a later table differs from its sink, as `schema.change.behavior`,
// `include.schema.changes` and `exclude.schema.changes` say.
struct Evolution {
  std::string behavior;  // in lower case
  bool adds_columns = true;
  bool alters_types = true;
  bool adds_as_nullable = false;
  bool stops_on_change = false;  // on any that would be made
};

class TransformedTables {
 public:
  // `routed` must outlive this.
  explicit TransformedTables(const inventory::RoutedTables& routed);

  // For an excluded table or an invalid id, that of a mere name without transforms.
  const Output& output(std::size_t table) const {
    return outputs_[numbers_.empty() ? 0 : numbers_[table]];
  }

  // Visits each Output that a selected table has, with those tables in order.
  template <typename Visit>
  void for_each_output(const Visit& visit) const {
    for (std::size_t number = 0; number < tables_.size(); ++number) {
      if (!tables_[number].empty()) visit(outputs_[number], tables_[number]);
    }
  }

  // For a partition: whether it is in doubt that a parent's key keeps its rows apart from those of
  // the like partitions in its schema.
  bool may_repeat_keys(std::size_t table) const;

  // True if there are neither definitions nor transforms. for_each_output then visits nothing.
  bool knows_nothing() const { return numbers_.empty(); }
  const pipeline::Document& document() const { return routed.rules.document(); }
  const Version& version() const { return transforms.version(); }

  const inventory::RoutedTables& routed;
  const pipeline::Transforms transforms;
  const schema::TypeOptions type_options;
  const Evolution evolution;
  // Set if the sink adds a table's partition columns to its key: those that `partition.key` names.
  const std::optional<connectors::ColumnsBySink> partitions_in_key;

 private:
  // By schema and columns: whether there is just one such partitioned table, and it has a key.
  std::map<std::string, bool> keeps_keys_apart_;
  std::deque<Output> outputs_;
  std::vector<std::uint32_t> numbers_;  // for each table, its place in `outputs_`
  Groups<std::uint32_t> tables_;        // for each of `outputs_`
};

// One table's rows on their way to one sink.
struct Contribution {
  const Output& output() const { return job->output(delivery.table); }
  std::string_view table_id() const { return job->routed.tables.id(delivery.table); }
  std::string_view emitted() const { return job->routed.emitted(delivery.table); }
  std::string_view sink() const { return job->routed.sink(delivery.sink); }
  // The value of a kName or kConstant column of output(). Unset is NULL.
  std::optional<std::string> value_of(const OutputColumn& column) const {
    return fixed_value(column, emitted(), job->transforms);
  }

  const TransformedTables* job;
  inventory::Delivery delivery;
};

// For one group of RoutedTables::arrivals(). Those of several jobs may be joined in one list.
std::vector<Contribution> contributions_of(const TransformedTables& job,
                                           std::span<const inventory::Delivery> deliveries);

}  // namespace route_router::merge

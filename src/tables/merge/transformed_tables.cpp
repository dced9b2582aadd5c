#include "tables/merge/transformed_tables.h"

#include <algorithm>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/family.h"

namespace route_router::merge {
namespace {

Evolution read_evolution(const pipeline::Document& document, const Version& version) {
  const auto setting = document.settings.find("schema.change.behavior");
  const std::string behavior = ascii_lower(
      setting == document.settings.end() ? version.merge.default_behavior : setting->second);
  const auto allows = [&](std::string_view change) {
    if (version.merge.types == TypeMerging::kNone || behavior == "ignore") return false;
    if (!version.parser.reads_change_lists || !document.sink) return true;
    const std::string_view included = document.sink->option(connectors::kIncludeChangesKey);
    return (included.empty() || connectors::lists_change(included, change)) &&
           !connectors::lists_change(document.sink->option(connectors::kExcludeChangesKey), change);
  };
  return {behavior, allows("add.column"), allows("alter.column.type"), behavior == "lenient",
          behavior == "exception" && version.merge.exception_covers_merges};
}

// A key that is equal for a partition and its parent, if they are in one schema.
std::string schema_and_columns(const inventory::Inventory& tables, std::size_t table) {
  std::vector<std::string> names;
  if (const schema::Shape* shape = tables.shape(table)) {
    for (const schema::Column& column : shape->columns) names.push_back(column.name);
  }
  std::ranges::sort(names);
  return std::string(inventory::database_of(tables.id(table))) + join(names, ",");
}

// Nothing is known of a table that a transform may or may not match.
Output undecided_output(const pipeline::TransformMatchError& error) {
  Output output{.has_unknown_columns = true, .is_understood = false};
  output.rules.matching = {error.rule};
  output.faults.push_back({OutputFault::Kind::kRefused, error.rule, "source-table", "",
                           "could not be tried, as " + error.cause, error.hint});
  return output;
}

}  // namespace

TransformedTables::TransformedTables(const inventory::RoutedTables& routed)
    : routed(routed),
      transforms(routed.rules.document(), routed.rules.version()),
      type_options(version(), document().source ? &*document().source : nullptr),
      evolution(read_evolution(document(), version())),
      partitions_in_key(connectors::partitions_in_key(document().sink, version().release)) {
  outputs_.push_back(make_output(nullptr, {}, transforms, type_options));
  if (transforms.rules().empty() && !routed.tables.has_definitions()) return;

  using Case = std::pair<const schema::Shape*, pipeline::RuleList>;
  std::map<Case, std::uint32_t> known = {{Case(), 0}};
  numbers_.resize(routed.size());
  for (std::size_t table = 0; table < routed.size(); ++table) {
    poll_interrupt();
    if (routed.tables.kind(table) == schema::Kind::kPartitionedTable) {
      const schema::Shape* shape = routed.tables.shape(table);
      const bool has_key = shape == nullptr || shape->primary_key != std::vector<std::string>() ||
                           !shape->unique_key.empty();
      const auto [parent, is_first] =
          keeps_keys_apart_.emplace(schema_and_columns(routed.tables, table), has_key);
      if (!is_first) parent->second = false;
    }
    if (routed.emitted(table).empty()) continue;
    Case own(routed.tables.shape(table), {});
    try {
      own.second = transforms.matching(routed.emitted(table));
    } catch (const pipeline::TransformMatchError& error) {
      numbers_[table] = outputs_.size();
      outputs_.push_back(undecided_output(error));
      continue;
    }
    const auto [found, is_new] = known.try_emplace(std::move(own), outputs_.size());
    const auto& [shape, matching] = found->first;
    if (is_new) outputs_.push_back(make_output(shape, matching, transforms, type_options));
    numbers_[table] = found->second;
  }
  tables_ = Groups<std::uint32_t>(outputs_.size(), [&](const auto& put) {
    for (std::uint32_t table = 0; table < routed.size(); ++table) {
      if (!routed.emitted(table).empty()) put(numbers_[table], table);
    }
  });
}

bool TransformedTables::may_repeat_keys(std::size_t table) const {
  const auto found = keeps_keys_apart_.find(schema_and_columns(routed.tables, table));
  return found != keeps_keys_apart_.end() && !found->second;
}

std::vector<Contribution> contributions_of(const TransformedTables& job,
                                           std::span<const inventory::Delivery> deliveries) {
  std::vector<Contribution> tables;
  tables.reserve(deliveries.size());
  for (const inventory::Delivery& delivery : deliveries) tables.push_back({&job, delivery});
  return tables;
}

}  // namespace route_router::merge

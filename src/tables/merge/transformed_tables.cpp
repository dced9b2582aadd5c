#include "tables/merge/transformed_tables.h"

#include <algorithm>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "flink/pipeline/transforms.h"
#include "tables/inventory/family.h"

namespace route_router::merge {
namespace {

// `change` is "add.column" or "alter.column.type". A list also takes "add", "column" and "all".
bool lists_change(std::string_view list, std::string_view change) {
  return std::ranges::any_of(split(list, ','), [&](std::string_view tag) {
    return tag == change || tag == change.substr(0, change.find('.')) || tag == "column" ||
           tag == "all";
  });
}

Evolution read_evolution(const pipeline::Document& document, const Version& version) {
  const auto setting = document.settings.find("schema.change.behavior");
  const std::string behavior = ascii_lower(
      setting == document.settings.end() ? version.merge.default_behavior : setting->second);
  const auto allows = [&](std::string_view change) {
    if (version.merge.types == TypeMerging::kNone || behavior == "ignore") return false;
    if (!version.parser.reads_change_lists || !document.sink) return true;
    const std::string_view included = document.sink->option(connectors::kIncludeChangesKey);
    return (included.empty() || lists_change(included, change)) &&
           !lists_change(document.sink->option(connectors::kExcludeChangesKey), change);
  };
  return {behavior, allows("add.column"), allows("alter.column.type"), behavior == "lenient",
          behavior == "exception" && version.merge.exception_covers_merges};
}

schema::TypeOptions read_type_options(const pipeline::Document& document, const Version& version) {
  schema::TypeOptions options(version);
  if (!document.source) return options;
  const auto is = [&](std::string_view key, std::string_view value) {
    return equal_ignoring_case(document.source->option(key), value);
  };
  options.tinyint_is_boolean =
      !options.can_keep_tinyint || !is("treat-tinyint1-as-boolean.enabled", "false");
  if (is("debezium.decimal.handling.mode", "double")) options.decimal = schema::Root::kDouble;
  if (is("debezium.decimal.handling.mode", "string")) options.decimal = schema::Root::kVarChar;
  options.binary_is_text =
      is("debezium.binary.handling.mode", "base64") || is("debezium.binary.handling.mode", "hex");
  options.interval_is_text = is("debezium.interval.handling.mode", "string");
  options.hstore_is_map = is("debezium.hstore.handling.mode", "map");
  return options;
}

// Reads "db.t1:a,b;db.t2:c". Like PaimonDataSinkFactory, it trims nothing.
std::optional<ColumnsBySink> read_partitions_in_key(const pipeline::Document& document,
                                                    const Version& version) {
  if (!document.sink || document.sink->type != "paimon" || version.release < "3.2.1") {
    return std::nullopt;
  }
  ColumnsBySink partitions;
  for (const std::string_view entry : split(document.sink->option("partition.key"), ';')) {
    poll_interrupt();
    const std::vector<std::string_view> sides = split(entry, ':');
    if (sides.size() != 2) continue;
    const std::vector<std::string_view> names = split(sides[1], ',');
    partitions[sides[0]] = {names.begin(), names.end()};
  }
  return partitions;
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
      type_options(read_type_options(document(), version())),
      evolution(read_evolution(document(), version())),
      partitions_in_key(read_partitions_in_key(document(), version())) {
  outputs_.push_back(make_output(nullptr, {}, transforms, type_options));
  if (transforms.rules().empty() && !routed.tables.has_definitions()) return;

  using Case = std::pair<const schema::Shape*, pipeline::RuleList>;
  std::map<Case, std::uint32_t> known = {{Case(), 0}};
  numbers_.resize(routed.size());
  for (std::size_t table = 0; table < routed.size(); ++table) {
    poll_interrupt();
    if (routed.tables.kind(table) == schema::Kind::kPartitionedTable) {
      ++parents_[schema_and_columns(routed.tables, table)];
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

bool TransformedTables::has_unknown_parent(std::size_t table) const {
  const auto found = parents_.find(schema_and_columns(routed.tables, table));
  return found != parents_.end() && found->second > 1;
}

std::vector<Contribution> contributions_of(const TransformedTables& job,
                                           std::span<const inventory::Delivery> deliveries) {
  std::vector<Contribution> tables;
  tables.reserve(deliveries.size());
  for (const inventory::Delivery& delivery : deliveries) tables.push_back({&job, delivery});
  return tables;
}

}  // namespace route_router::merge

#include "audit/migration/transform_changes.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/option_values.h"
#include "flink/connectors/sinks.h"
#include "flink/pipeline/canonical_text.h"

namespace route_router::migration {
namespace {

using merge::Output;
using merge::TransformedTables;

bool keeps_deleted_rows(const Output& output, const pipeline::Transforms& transforms) {
  return transforms.traits().has_converter &&
         std::ranges::any_of(output.rules.for_rows, [&](std::uint32_t number) {
           return transforms.rules()[number].spec->converter == pipeline::kSoftDelete;
         });
}

// The columns by which transforms partition the table, between commas.
std::string partitions_of(const Output& output, const pipeline::Transforms& transforms) {
  std::set<std::string> all;
  for (const std::uint32_t number : output.rules.for_rows) {
    poll_interrupt();
    if (const auto& keys = transforms.rules()[number].spec->partition_keys)
      all.insert(replace_all(*keys, " ", ""));
  }
  return join({all.begin(), all.end()}, ";");
}

// What transforms do to a table, in texts that are equal where the effect is. Types are left out:
// they follow from the origins.
struct TransformEffect {
  TransformEffect(const Output& output, const pipeline::Transforms& transforms) : key(output.key) {
    for (const merge::OutputColumn& column : output.columns) {
      // Naming a column that passes anyway changes nothing.
      if (output.has_unknown_columns && column.source_name == column.name) continue;
      columns.insert(std::string(column.name) + '\0' + origin_text(column));
    }
    if (output.has_unknown_columns) columns.emplace("*");
    for (const std::uint32_t number : output.rules.for_rows) {
      poll_interrupt();
      const pipeline::Transform& rule = transforms.rules()[number];
      if (!output.is_understood) columns.insert(rule.spec->projection.value_or(""));
      if (output.rules.drops_rows && rule.filter) add_filter(*rule.filter, *rule.spec);
    }
    if (key) std::ranges::sort(*key);
  }

  // Two filters in turn pass the rows that one with OR between them does.
  void add_filter(const pipeline::ParsedText& filter, const pipeline::TransformSpec& spec) {
    if (filter.fault) {
      filters.insert(spec.filter.value_or(""));
    } else if (const pipeline::Expression& whole = filter.items.front().value;
               whole.is_call("OR")) {
      for (const pipeline::Expression& operand : whole.operands)
        filters.insert(canonical_text(operand));
    } else {
      filters.insert(canonical_text(whole));
    }
  }

  std::set<std::string> columns;
  std::optional<std::vector<std::string>> key;
  std::set<std::string> filters;  // a row must pass one, if there are any
};

// A part of an expression that the two versions read differently, or null.
const std::string* find_other_reading(const expression::Quirks& before,
                                      const expression::Quirks& after) {
  for (const auto& [own, other] : {std::pair(&before, &after), std::pair(&after, &before)}) {
    for (const auto& quirk : *own) {
      poll_interrupt();
      if (!other->contains(quirk)) return &quirk.first;
    }
  }
  return nullptr;
}

// An option such as `debezium.decimal.handling.mode` changes the types that the source gives.
bool has_other_types(const Output& output, const TransformedTables& before,
                     const TransformedTables& after) {
  if (before.type_options.source == nullptr || after.type_options.source == nullptr) return false;
  const schema::TypeOptions old_options(after.version(), before.type_options.source);
  return std::ranges::any_of(output.columns, [&](const merge::OutputColumn& column) {
    poll_interrupt();
    if (column.source == nullptr) return false;
    const schema::Type was = flink_type(column.source->type, output.shape->dialect, old_options);
    return was.is_known() &&
           was != flink_type(column.source->type, output.shape->dialect, after.type_options);
  });
}

// Fills in all but the tables, from the first of them.
void compare(const TransformedTables& before, const TransformedTables& after,
             TransformChange& change) {
  const Output& old_output = before.output(change.tables.front());
  const Output& output = after.output(change.tables.front());
  const bool partitions = change.is_repartitioned.value_or(
      partitions_of(old_output, before.transforms) != partitions_of(output, after.transforms));
  const bool types = has_other_types(output, before, after);
  if (old_output.rules.matching.empty() && output.rules.matching.empty() && !partitions && !types)
    return;
  const TransformEffect was(old_output, before.transforms);
  const TransformEffect is(output, after.transforms);
  // Where the expressions differ too, that is the change.
  const bool is_upgrade = before.version().release != after.version().release &&
                          old_output.faults.empty() && output.faults.empty();
  const std::string* values = is_upgrade && was.columns == is.columns
                                  ? find_other_reading(old_output.value_quirks, output.value_quirks)
                                  : nullptr;
  const std::string* rows = is_upgrade && was.filters == is.filters
                                ? find_other_reading(old_output.row_quirks, output.row_quirks)
                                : nullptr;
  if (was.columns != is.columns) change.aspects.emplace_back("columns");
  if (types) change.aspects.emplace_back("types");
  if (values != nullptr) change.aspects.emplace_back("values");
  if (was.key != is.key) change.aspects.emplace_back("key");
  if (partitions) change.aspects.emplace_back("partitions");
  if (rows != nullptr || was.filters != is.filters ||
      keeps_deleted_rows(old_output, before.transforms) !=
          keeps_deleted_rows(output, after.transforms)) {
    change.aspects.emplace_back("rows");
  }
  change.changes_table = was.columns != is.columns || was.key != is.key || partitions || types;
  if (const std::string* part = values != nullptr ? values : rows) change.part = *part;
}

connectors::OptionValues partition_options(const connectors::Connector& sink) {
  connectors::OptionValues options = sink.options;
  std::erase_if(options, [](const auto& each) { return !contains(each.first, "partition"); });
  return options;
}

bool are_partition_options_edited(const connectors::Connector& before,
                                  const connectors::Connector& after) {
  const std::array sides = {partition_options(before), partition_options(after)};
  const auto is_unknown = [](const auto& option) { return connectors::is_unfilled(option.second); };
  return before.type == after.type && sides[0] != sides[1] &&
         std::ranges::none_of(sides[0], is_unknown) && std::ranges::none_of(sides[1], is_unknown);
}

// After an edit of the sink's options: for each table, whether other columns partition its rows.
// Empty without such an edit.
std::vector<bool> find_repartitioned(const TransformedTables& before,
                                     const TransformedTables& after) {
  const std::optional<connectors::Connector>& old_sink = before.routed.rules.document().sink;
  const std::optional<connectors::Connector>& sink = after.routed.rules.document().sink;
  if (!old_sink || !sink || !are_partition_options_edited(*old_sink, *sink)) return {};
  const std::vector<std::string> was = partition_columns(*old_sink, before.routed.sinks());
  const std::vector<std::string> is = partition_columns(*sink, after.routed.sinks());
  // The options go before a transform's `partition-keys`, and Doris passes over a column that the
  // table lacks.
  const auto used = [](const std::string& columns, const TransformedTables& side,
                       std::size_t table) {
    const Output& output = side.output(table);
    const bool is_absent = output.is_complete() &&
                           output.columns.find(columns.substr(0, columns.find(','))) == nullptr;
    return columns.empty() || is_absent ? partitions_of(output, side.transforms) : columns;
  };
  std::vector<bool> found(after.routed.size());
  for (std::size_t table = 0; table < found.size(); ++table) {
    const std::span<const inventory::Delivery> all = after.routed.deliveries(table);
    for (const inventory::Delivery& from : before.routed.deliveries(table)) {
      for (const inventory::Delivery& to : all) {
        poll_interrupt();
        const bool follows = before.routed.sink(from.sink) == after.routed.sink(to.sink) ||
                             (all.size() == 1 && before.routed.deliveries(table).size() == 1);
        if (follows && used(was[from.sink], before, table) != used(is[to.sink], after, table)) {
          found[table] = true;
        }
      }
    }
  }
  return found;
}

}  // namespace

TransformChanges::TransformChanges(const TransformedTables& before,
                                   const TransformedTables& after) {
  if (!before.transforms.are_known() || !after.transforms.are_known()) return;
  const std::vector<bool> repartitioned = find_repartitioned(before, after);
  if (before.transforms.rules().empty() && after.transforms.rules().empty() &&
      repartitioned.empty() && !after.routed.tables.has_definitions()) {
    return;
  }
  kept_deleted_rows_.resize(before.routed.size());
  std::map<std::tuple<const Output*, const Output*, std::optional<bool>>, std::size_t> places;
  std::vector<TransformChange> alike;
  for (std::uint32_t table = 0; table < after.routed.size(); ++table) {
    poll_interrupt();
    if (before.routed.deliveries(table).empty()) continue;
    kept_deleted_rows_[table] = keeps_deleted_rows(before.output(table), before.transforms);
    if (after.routed.deliveries(table).empty()) continue;
    std::optional<bool> is_repartitioned;
    if (!repartitioned.empty()) is_repartitioned = repartitioned[table];
    const auto [place, is_new] = places.try_emplace(
        {&before.output(table), &after.output(table), is_repartitioned}, alike.size());
    if (is_new) alike.push_back({.tables = {}, .is_repartitioned = is_repartitioned});
    alike[place->second].tables.push_back(table);
  }
  numbers_.resize(after.routed.size());
  for (TransformChange& change : alike) {
    poll_interrupt();
    compare(before, after, change);
    if (change.aspects.empty()) continue;
    for (const std::uint32_t table : change.tables) numbers_[table] = changes_.size() + 1;
    changes_.push_back(std::move(change));
  }
}

}  // namespace route_router::migration

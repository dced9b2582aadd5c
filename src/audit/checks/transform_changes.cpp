// Tables whose columns, key or rows differ after a migration.
#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "audit/checks/all.h"
#include "audit/checks/transforms.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::checks {
namespace {

using merge::Output;
using merge::TransformedTables;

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
      if (transforms.traits().has_converter && rule.spec->converter == pipeline::kSoftDelete) {
        keeps_deleted_rows = true;
      }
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
  bool keeps_deleted_rows = false;
};

Value transform_numbers(const Output& output) {
  Value numbers = Value::array();
  for (const std::uint32_t rule : output.rules.for_rows) numbers.items.push_back(rule_number(rule));
  return numbers;
}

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

// Its message is what follows the table's name.
std::optional<Finding> find_transform_change(const TransformedTables& before,
                                             const TransformedTables& after, std::size_t table) {
  const Output& old_output = before.output(table);
  const Output& output = after.output(table);
  if (old_output.rules.matching.empty() && output.rules.matching.empty()) return std::nullopt;
  const TransformEffect was(old_output, before.transforms);
  const TransformEffect is(output, after.transforms);
  std::vector<std::string> changes;
  // Where the expressions differ too, that is the change.
  const bool is_upgrade = before.version().release != after.version().release &&
                          old_output.faults.empty() && output.faults.empty();
  const std::string* values = is_upgrade && was.columns == is.columns
                                  ? find_other_reading(old_output.value_quirks, output.value_quirks)
                                  : nullptr;
  const std::string* rows = is_upgrade && was.filters == is.filters
                                ? find_other_reading(old_output.row_quirks, output.row_quirks)
                                : nullptr;
  if (was.columns != is.columns) changes.emplace_back("columns");
  if (values != nullptr) changes.emplace_back("values");
  if (was.key != is.key) changes.emplace_back("key");
  if (rows != nullptr || was.filters != is.filters ||
      was.keeps_deleted_rows != is.keeps_deleted_rows) {
    changes.emplace_back("rows");
  }
  if (changes.empty()) return std::nullopt;

  Finding finding{
      .severity = Severity::kWarning,
      .code = "transform_changes",
      .message = " is transformed otherwise, with a change to its " + join(changes, " and "),
      .hint =
          "The rows that its sink already holds stay as they are, and so does the "
          "sink's key. Load the table again into a new sink table, or keep the "
          "transform as it was."};
  if (const std::string* part = values != nullptr ? values : rows) {
    finding.message += fmt::format(", as {} reads {} otherwise than {}", after.version().name,
                                   *part, before.version().name);
    finding.details.add("part", Value::of(*part));
  }
  finding.details.add("changes", Value::of(changes))
      .add("old_transforms", transform_numbers(old_output))
      .add("new_transforms", transform_numbers(output))
      .add("old_key", Value::of(old_output.key))
      .add("new_key", Value::of(output.key));
  if (output.rules.matching.empty()) return finding;
  return about_transform(std::move(finding), after.transforms, output.rules.matching.front(), "");
}

}  // namespace

void check_transform_changes(const TransformedTables& before, const TransformedTables& after,
                             const Report& report) {
  if (!before.transforms.are_known() || !after.transforms.are_known() ||
      (before.transforms.rules().empty() && after.transforms.rules().empty())) {
    return;
  }
  std::map<std::pair<const Output*, const Output*>, std::size_t> places;
  std::vector<std::vector<std::uint32_t>> alike;
  for (std::uint32_t table = 0; table < after.routed.size(); ++table) {
    poll_interrupt();
    if (before.routed.deliveries(table).empty() || after.routed.deliveries(table).empty()) continue;
    const auto [place, is_new] =
        places.try_emplace({&before.output(table), &after.output(table)}, alike.size());
    (is_new ? alike.emplace_back() : alike[place->second]).push_back(table);
  }
  for (const std::vector<std::uint32_t>& tables : alike) {
    std::optional<Finding> finding = find_transform_change(before, after, tables.front());
    if (!finding) continue;
    const std::string change = finding->message;
    for (const std::uint32_t table : tables) {
      poll_interrupt();
      finding->table_id = after.routed.tables.id(table);
      finding->message = "table " + quote(after.routed.tables.id(table)) + change;
      report(*finding);
    }
  }
}

}  // namespace route_router::checks

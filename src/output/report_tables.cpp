#include "output/report_tables.h"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "base/text.h"
#include "output/markdown.h"
#include "output/wording.h"
#include "tables/inventory/inventory.h"

namespace route_router::output {
namespace {

using audit::Destination;
using pipeline::Status;
using CountedRows = std::vector<std::pair<std::string, std::size_t>>;

// "1 (line 12), 4 (line 20), none".
std::string rule_list(const audit::RuleNumbers& rules, const pipeline::Document& document) {
  Pieces items;
  for (const std::optional<std::uint32_t>& rule : rules) {
    if (!rule) continue;
    const std::optional<int> line = document.rules[*rule].line;
    items.push_back(std::to_string(*rule + 1) + (line ? fmt::format(" (line {})", *line) : ""));
  }
  if (rules.contains(std::nullopt)) items.emplace_back("none");
  return first_few(std::move(items));
}

// Moves first, the most frequent on top.
CountedRows transition_counts(const audit::Migration& migration) {
  constexpr const char* kLabels[] = {"can no longer be routed",
                                     "are no longer read",
                                     "could not be routed before",
                                     "are newly read",
                                     "change their sinks",
                                     "keep their sinks",
                                     "are not read, before or after",
                                     "cannot be routed, before or after"};
  CountedRows rows;
  std::size_t moving = 0;
  for (const auto& [key, count] : migration.transitions) {
    Pieces causes;
    for (std::string_view cause : migration::names_of(key.second))
      causes.push_back(code_span(cause));
    moving += causes.empty() ? 0 : 1;
    rows.emplace_back(
        joined(", by ", {kLabels[static_cast<int>(key.first)], joined(" and ", causes)}), count);
  }
  std::sort(rows.begin(), rows.begin() + moving, [](const auto& a, const auto& b) {
    return std::tie(b.second, a.first) < std::tie(a.second, b.first);
  });
  return rows;
}

std::string title_of(const Destination& destination) {
  if (!destination.is_rest) {
    return destination.label.empty() ? families(destination.sinks, "sink")
                                     : std::string(destination.label);
  }
  std::size_t sinks = 0;
  for (const inventory::Family& family : destination.sinks) sinks += family.members;
  return "All other destinations" + (sinks == 0 ? "" : fmt::format(" ({})", amount(sinks, "sink")));
}

std::string note_on_sum(const std::vector<Destination>& destinations, std::size_t tables) {
  std::size_t sum = 0;
  for (const Destination& destination : destinations) sum += destination.tables;
  if (sum == tables) return "";
  return fmt::format(
      "The destinations add up to {}, not {}, because a table counts under each one that it "
      "reaches.",
      amount(sum, "table"), with_commas(tables));
}

std::string where_tables_go(const audit::JobResult& result) {
  Rows rows;
  for (const Destination& each : result.destinations) {
    rows.push_back({title_of(each), with_commas(each.tables),
                    rule_list(each.rules, result.job.pipeline.document()),
                    families(each.sources, "table"),
                    code_span(result.job.tables->id(each.examples.front()))});
  }
  return section("## Where the tables go",
                 {table({"Destination", "Tables:", "Rule", "From", "For example"}, rows),
                  note_on_sum(result.destinations, result.tables_that_are(Status::kRouted) +
                                                       result.tables_that_are(Status::kUnrouted))});
}

std::string sinks_cell(const inventory::RoutedTables& side, std::size_t table) {
  if (side.status(table) == Status::kExcluded) return "not read";
  if (side.status(table) == Status::kError) return "an error";
  Pieces sinks;
  for (const inventory::Delivery& delivery : side.deliveries(table)) {
    sinks.push_back(code_span(side.sink(delivery.sink)));
  }
  return first_few(std::move(sinks));
}

std::string move_section(const Destination& destination, const migration::Change& change,
                         bool same_pipeline) {
  Pieces causes;
  for (const auto& [name, meaning] : migration::list_causes(destination.causes)) {
    causes.push_back(fmt::format("{} ({})", code_span(name), meaning));
  }
  std::ranges::sort(causes);
  Rows examples;
  for (std::size_t each : destination.examples) {
    examples.push_back({code_span(change.after.tables.id(each)), sinks_cell(change.before, each),
                        sinks_cell(change.after, each)});
  }
  const bool same_rules = same_pipeline && destination.old_rules == destination.rules;
  return section(
      fmt::format("{}{}: {}",
                  destination.label.empty() && !destination.is_rest ? "### To " : "### ",
                  title_of(destination), amount(destination.tables, "table")),
      {bullets({labelled("Tables", families(destination.sources, "table")),
                labelled("Old sinks", families(destination.old_sinks, "sink")),
                labelled("Cause", joined("; ", causes)),
                labelled("Rule", rule_list(destination.rules, change.after.rules.document())),
                labelled("Old rule", same_rules ? ""
                                                : rule_list(destination.old_rules,
                                                            change.before.rules.document()))}),
       table({"For example", "Before", "After"}, examples)});
}

std::string what_moves(const audit::Job& job, const audit::Migration& migration) {
  Pieces blocks = {note_on_sum(migration.destinations, migration.moves.size())};
  for (const Destination& destination : migration.destinations) {
    blocks.push_back(move_section(destination, migration.change,
                                  job.old && job.old->sha256 == job.pipeline.sha256));
  }
  return section("## What moves", std::move(blocks));
}

}  // namespace

std::string table_counts(const audit::JobResult& result) {
  const CountedRows counts =
      result.migration
          ? transition_counts(*result.migration)
          : CountedRows{{"are routed by a rule", result.tables_that_are(Status::kRouted)},
                        {"match no rule, and keep their own names",
                         result.tables_that_are(Status::kUnrouted)},
                        {"the source does not read", result.tables_that_are(Status::kExcluded)},
                        {"cannot be routed", result.tables_that_are(Status::kError)}};
  Rows rows;
  for (const auto& [label, count] : counts) {
    if (count > 0) rows.push_back({label, with_commas(count)});
  }
  if (!rows.empty())
    rows.push_back(
        {"**Total**", fmt::format("**{}**", with_commas(count_tables(*result.job.tables)))});
  return table({"Tables that", "Count:"}, rows);
}

std::string destinations_section(const audit::JobResult& result) {
  if (result.migration && !result.migration->moves.empty())
    return what_moves(result.job, *result.migration);
  return result.destinations.empty() ? "" : where_tables_go(result);
}

}  // namespace route_router::output

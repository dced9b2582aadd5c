#include "audit/checks/not_checked.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/kept_values.h"
#include "flink/connectors/option_values.h"
#include "flink/connectors/options.h"
#include "tables/inventory/counted.h"

namespace route_router::checks {
namespace {

constexpr char kFillVariables[] = "Give the variable's value, with --var or to route_from_yaml.";

// No check needs an address, and the value of a login or of a free text is not even kept.
void check_variables(const std::string& block, const connectors::OptionValues& options,
                     const Report& report) {
  for (const auto& [key, value] : options) {
    poll_interrupt();
    if (!connectors::is_unfilled(value) || connectors::is_address_key(key)) continue;
    report(not_checked("variable", quote(key) + " holds a variable, so its value was not checked",
                       kFillVariables, {.block = block, .key = key}));
  }
}

void check_connector_is_known(const std::string& block, const connectors::Connector& connector,
                              std::span<const connectors::ConnectorOptions> known,
                              const Report& report) {
  check_variables(block, connector.options, report);
  if (connector.type.empty() ||
      std::ranges::count(known, connector.type, &connectors::ConnectorOptions::type) > 0) {
    return;
  }
  const bool is_variable = connectors::is_unfilled(connector.type);
  Finding finding = not_checked(
      is_variable ? "variable" : "connector",
      fmt::format("the {}'s type is not known, so its options and what it refuses were not checked",
                  block),
      is_variable ? kFillVariables
                  : fmt::format("Check the {}'s options and limits against its own manual.", block),
      {.block = block, .key = "type"});
  finding.line = connector.line;
  report(finding);
}

void check_definitions_are_known(const inventory::RoutedTables& routed, const Report& report) {
  std::size_t count = 0;
  std::string_view first;
  for (std::size_t table = 0; table < routed.size(); ++table) {
    poll_interrupt();
    const schema::Shape* shape = routed.tables.shape(table);
    if (routed.deliveries(table).empty() || (shape != nullptr && shape->primary_key)) continue;
    if (count++ == 0) first = routed.tables.id(table);
  }
  if (count == 0) return;
  Finding finding =
      not_checked("columns",
                  fmt::format("the columns or the key of {}{} are not known", quote(first),
                              count == 1 ? "" : fmt::format(" and of {} more", count - 1)),
                  "Give the tables' columns and keys: a dump, or the database that holds them.");
  finding.details.add("tables", Value::of(count));
  report(finding);
}

}  // namespace

Finding not_checked(std::string check, std::string message, std::string hint, Place place) {
  Finding finding = {.severity = Severity::kInfo,
                     .code = "not_checked",
                     .message = std::move(message),
                     .hint = std::move(hint),
                     .place = std::move(place)};
  finding.details.add("check", Value::string(std::move(check)));
  return finding;
}

void check_input_suffices(const pipeline::RuleSet& rules, const inventory::RoutedTables* routed,
                          const Report& report) {
  if (routed == nullptr || count_tables(routed->tables) == 0) {
    report(not_checked("tables", "there are no tables, so only the pipeline itself was checked",
                       "Give the source's tables: a dump, or the database that holds them."));
  } else {
    check_definitions_are_known(*routed, report);
  }
  const pipeline::Document& document = rules.document();
  // With one of the two, incomplete_pipeline says so.
  if (!document.source && !document.sink) {
    report(not_checked("connectors", "the rules come without a source and a sink",
                       "Give the whole pipeline file."));
  }
  if (document.source) {
    check_connector_is_known("source", *document.source, connectors::known_sources(), report);
  }
  if (document.sink) {
    check_connector_is_known("sink", *document.sink, connectors::known_sinks(), report);
  }
  check_variables("pipeline", document.settings, report);
}

}  // namespace route_router::checks

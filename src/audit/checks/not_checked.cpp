// What the input does not allow to be checked. `not_checked` and `incomplete_pipeline` make the
// verdict "Partly checked", and each hint says what to give next.

#include "audit/checks/support.h"
#include "flink/connectors/option_values.h"
#include "flink/connectors/options.h"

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

void check_connector_is_known(const std::string& block, const std::optional<Connector>& given,
                              std::span<const connectors::ConnectorOptions> known,
                              const Report& report) {
  if (!given) return;
  const Connector& connector = *given;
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

// Batch mode gives each sink the merged columns of all the tables of its rule. That is what
// streaming does too, as long as a rule has one sink.
void check_batch_merges(const RoutedTables& routed, const Report& report) {
  if (!runs_in_batch_mode(routed.rules.document())) return;
  std::map<std::uint32_t, std::uint32_t> sink_of_rule;
  for (std::size_t table = 0; table < routed.size(); ++table) {
    poll_interrupt();
    for (const Delivery& each : routed.deliveries(table)) {
      if (!each.rule || sink_of_rule.emplace(*each.rule, each.sink).first->second == each.sink)
        continue;
      return report(not_checked(
          "batch",
          "batch mode merges the columns of all tables of a rule, also across its "
          "sinks, and that was not checked",
          "Write a rule for each sink.", {.block = "pipeline", .key = kRuntimeModeKey}));
    }
  }
}

void check_definitions_are_known(const RoutedTables& routed, const Report& report) {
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
  report(finding.with("tables", count));
}

Finding unread_statement(const char* file, const inventory::UnreadStatement& statement,
                         std::string hint) {
  poll_interrupt();
  return {.severity = Severity::kWarning,
          .code = "unread_statement",
          .line = statement.line,
          .table_id = statement.table_id,
          .message = fmt::format("in the file of {}, {}", file, inventory::describe(statement)),
          .hint = std::move(hint),
          .details = Value::object().add("line", Value::number(statement.line))};
}

}  // namespace

Finding not_checked(std::string_view check, std::string message, std::string hint, Place place,
                    Severity severity) {
  return {.severity = severity,
          .code = "not_checked",
          .message = std::move(message),
          .hint = std::move(hint),
          .details = Value::object().add("check", Value::of(check)),
          .place = std::move(place)};
}

void check_input_suffices(const RuleSet& rules, const RoutedTables* routed, const Report& report) {
  if (routed == nullptr || count_tables(routed->tables) == 0) {
    report(not_checked("tables", "there are no tables, so only the pipeline itself was checked",
                       "Give the source's tables: a dump, or the database that holds them."));
  } else {
    check_definitions_are_known(*routed, report);
    check_batch_merges(*routed, report);
  }
  const Document& document = rules.document();
  if (document.is_routing_only) {
    report({.severity = Severity::kInfo,
            .code = "incomplete_pipeline",
            .message = "this rules value keeps no transforms or options, so keys and what stops "
                       "the job were not checked",
            .hint = "It was stored by route_router 0.1.0. Read the pipeline file again."});
  }
  // With one of the two, incomplete_pipeline says so.
  if (!document.source && !document.sink) {
    report(not_checked("connectors", "the rules come without a source and a sink",
                       "Give the whole pipeline file."));
  }
  check_connector_is_known("source", document.source, connectors::known_sources(), report);
  check_connector_is_known("sink", document.sink, connectors::known_sinks(), report);
  check_variables("pipeline", document.settings, report);
}

void check_unread_statements(const inventory::Inventory& tables, const Report& report) {
  for (const inventory::UnreadStatement& statement : tables.unread) {
    const std::string loss = statement.table_id ? "That table's columns and key are not checked."
                                                : "Tables may be missing, or differ.";
    report(unread_statement("tables", statement,
                            loss + " Correct the file, or dump the database again."));
  }
}

void check_unread_sinks(const inventory::Inventory& existing, const Report& report) {
  for (const inventory::UnreadStatement& statement : existing.unread) {
    if (statement.table_id) continue;
    report(unread_statement(
        "existing tables", statement,
        "The sink may have tables that the file seems to lack, and a plan may take their names "
        "for free. Correct the file, or list the sink's tables instead."));
  }
}

}  // namespace route_router::checks

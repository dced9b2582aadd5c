#include "audit/checks/connector_options.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "audit/checks/block_options.h"
#include "audit/checks/file_findings.h"
#include "base/interrupt.h"
#include "base/nearest_name.h"
#include "base/text.h"
#include "flink/connectors/option_values.h"

namespace route_router::checks {
namespace {

using connectors::ConnectorOptions;

constexpr OtherName kOtherTypes[] = {
    {"mysql-cdc", "mysql"},  {"postgres-cdc", "postgres"},   {"pg", "postgres"},
    {"pgsql", "postgres"},   {"oracle-cdc", "oracle"},       {"mssql", "sqlserver"},
    {"es", "elasticsearch"}, {"sqlserver-cdc", "sqlserver"}, {"elastic", "elasticsearch"},
};

// Reports a type that the version lacks. Returns the connector whose options the block should have,
// which is the one meant if the type is only misspelt.
const ConnectorOptions* check_type(const std::string& block, const connectors::Connector& given,
                                   std::span<const ConnectorOptions> known, const Version& version,
                                   std::vector<Finding>& findings) {
  const std::string& type = given.written_type;
  if (type.empty() || connectors::is_unfilled(type)) return nullptr;
  std::vector<std::string_view> types;
  for (const ConnectorOptions& connector : known) types.push_back(connector.type);
  const std::optional<std::string_view> meant = nearest_name(trim(type), types, kOtherTypes);
  const auto row = std::ranges::find(known, meant.value_or(""), &ConnectorOptions::type);
  const bool exists = meant && row->since <= version.release;
  if (exists && type == meant) return &*row;

  const auto key = given.keys.find("type");
  Finding finding =
      refused("unknown_connector", {.block = block, .key = "type"},
              key != given.keys.end() && key->second.line ? key->second.line : given.line,
              fmt::format("Flink CDC has no {} of type {}", block, quote(type)), "");
  if (exists) {
    suggest_text(finding, *meant);
  } else if (meant) {
    finding.message += " on this version";
    finding.hint =
        fmt::format("The {} {} needs {} or later.", block, quote(*meant), row->since.name);
  } else {
    finding.severity = Severity::kInfo;
    finding.hint = "It may be a vendor's or your own. Its options are not checked.";
  }
  findings.push_back(std::move(finding));
  return exists ? &*row : nullptr;
}

Finding& add_at(const OptionBlock& block, std::string_view key, bool is_refused, Code code,
                std::string message, std::string hint, std::vector<Finding>& findings) {
  return findings.emplace_back(refused_or_ignored(
      is_refused, code, {.block = std::string(block.name), .key = std::string(key)},
      block.line_of(key), std::move(message), std::move(hint)));
}

void check_change_list(const OptionBlock& sink, std::string_view key, const Version& version,
                       std::vector<Finding>& findings) {
  const auto given = sink.keys.find(key);
  const auto tags = sink.values.find(key);
  if (given == sink.keys.end() || tags == sink.values.end()) return;
  if (given->second.shape == connectors::GivenKey::Shape::kText) {
    add_at(sink, key, false, "ignored_setting",
           quote(key) + " is text, so Flink CDC reads it as an empty list",
           "Put the changes in brackets, as in [drop.table, truncate.table].", findings);
  }
  if (tags->second.empty()) return;
  std::vector<std::string_view> known;
  for (const KnownName& tag : kSchemaChanges) {
    if (tag.since <= version.release) known.push_back(tag.name);
  }
  for (std::string_view tag : split(tags->second, ',')) {
    poll_interrupt();
    if (is_one_of(tag, known) || connectors::is_unfilled(tag)) continue;
    const auto* newer = std::ranges::find(kSchemaChanges, tag, &KnownName::name);
    const std::optional<std::string_view> meant = nearest_name(tag, known);
    Finding& finding = add_at(
        sink, key, true, "pipeline_structure", quote(key) + " has the unknown change " + quote(tag),
        newer != std::end(kSchemaChanges) ? needs_release(newer->since)
        : meant                           ? fmt::format("Write {}.", quote(*meant))
                : fmt::format("Write some of {}.", join({known.begin(), known.end()}, ", ")),
        findings);
    // An edit cannot reach into a list.
    if (meant) finding.details.add("suggestion", Value::of(*meant));
  }
}

// Reader n takes the n-th id of the range, and ServerIdRange lets it run over by one.
void check_server_ids(const OptionBlock& source, const OptionBlock& settings,
                      const Version& version, std::vector<Finding>& findings) {
  const auto ids = connectors::parse_server_ids(source.value("server-id", version).value_or(""));
  const auto readers =
      connectors::parse_java_int(settings.value("parallelism", version).value_or(""));
  if (!ids) return;
  const std::int64_t count = std::int64_t{ids->second} - ids->first + 1;
  const std::int64_t needed = std::max(readers.value_or(1), 1);
  if (needed <= count + 1) return;
  Finding& finding =
      add_at(source, "server-id", true, "invalid_option",
             "server-id has too few ids for a parallelism of " + std::to_string(needed),
             "Give a range with an id for each reader.", findings);
  const std::string range = fmt::format("{}-{}", ids->first, ids->first + needed - 1);
  if (!connectors::parse_server_ids(range)) return;
  suggest_text(finding, range);
  // Only a person knows which ids are free on the server.
  finding.fix.clear();
  finding.hint += " No other client of the server may use these ids.";
}

void check_batch_mode(const OptionBlock& source, const OptionBlock& settings, bool is_whole,
                      const Version& version, std::vector<Finding>& findings) {
  constexpr std::string_view kStartupKey = "scan.startup.mode";
  const auto runtime = settings.value("execution.runtime-mode", version);
  const auto startup = source.value(kStartupKey, version);
  if (!runtime || !startup || !source.known->is_batch_only_as_snapshot ||
      !equal_ignoring_case(*runtime, "BATCH") || equal_ignoring_case(*startup, "snapshot") ||
      (!is_whole && !source.keys.contains(kStartupKey))) {
    return;
  }
  suggest_text(
      add_at(source, kStartupKey, true, "invalid_option",
             "in BATCH mode the source refuses scan.startup.mode " + quote(*startup), "", findings),
      "snapshot");
}

void check_partitioning(const OptionBlock& sink, const OptionBlock& settings,
                        const Version& version, std::vector<Finding>& findings) {
  constexpr std::string_view kStrategyKey = "sink.partitioning.strategy";
  const auto strategy = settings.value(kStrategyKey, version);
  if (!strategy || sink.known == nullptr || !sink.known->hashes_rows_itself ||
      equal_ignoring_case(*strategy, "SINK_DEFINED")) {
    return;
  }
  suggest_text(add_at(settings, kStrategyKey, true, "invalid_option",
                      fmt::format("the {} sink refuses {} {}", sink.known->type, kStrategyKey,
                                  quote(*strategy)),
                      "", findings),
               "SINK_DEFINED");
}

}  // namespace

void check_connector_options(const pipeline::Document& document, const Version& version,
                             std::vector<Finding>& findings) {
  const connectors::GivenKeys no_keys;
  const OptionBlock settings = {
      "pipeline", document.setting_keys ? *document.setting_keys : no_keys, document.settings,
      document.settings_line, &connectors::pipeline_options()};
  const auto check_connector = [&](const char* name, const connectors::Connector& given,
                                   std::span<const ConnectorOptions> known) {
    const OptionBlock block = {name, given.keys, given.options, given.line,
                               check_type(name, given, known, version, findings)};
    check_block_options(block, document, version, findings);
    return block;
  };
  if (document.source) {
    const auto source = check_connector("source", *document.source, connectors::known_sources());
    check_server_ids(source, settings, version, findings);
    check_batch_mode(source, settings, is_whole_file(document), version, findings);
  }
  if (document.sink) {
    const auto sink = check_connector("sink", *document.sink, connectors::known_sinks());
    if (version.parser.reads_change_lists) {
      check_change_list(sink, connectors::kIncludeChangesKey, version, findings);
      check_change_list(sink, connectors::kExcludeChangesKey, version, findings);
    }
    check_partitioning(sink, settings, version, findings);
  }
  check_block_options(settings, document, version, findings);
}

}  // namespace route_router::checks

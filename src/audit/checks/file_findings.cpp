#include "audit/checks/file_findings.h"

#include <algorithm>

#include "base/text.h"
#include "flink/connectors/options.h"
#include "flink/connectors/sinks.h"
#include "flink/pipeline/keys.h"

namespace route_router::checks {
namespace {

// Keys that have one home, and that people put elsewhere.
struct KeyHome {
  std::string_view key;
  std::string_view block;
};
constexpr KeyHome kKeyHomes[] = {
    {"parallelism", "pipeline"},
    {"local-time-zone", "pipeline"},
    {"schema.change.behavior", "pipeline"},
    {"execution.runtime-mode", "pipeline"},
    {"route-mode", "pipeline"},
    {"user-defined-function", "pipeline"},
    {"model", "pipeline"},
    {"tables", "source"},
    {"tables.exclude", "source"},
    {"server-id", "source"},
    {"server-time-zone", "source"},
    {"scan.startup.mode", "source"},
    {"scan.newly-added-table.enabled", "source"},
    {"scan.binlog.newly-added-table.enabled", "source"},
    {"include.schema.changes", "sink"},
    {"exclude.schema.changes", "sink"},
    {"projection", "transform"},
    {"filter", "transform"},
    {"primary-keys", "transform"},
    {"partition-keys", "transform"},
    {"table-options", "transform"},
    {"replace-symbol", "route"},
};

void add_suggestion(Finding& finding, Edit::Kind kind, std::string_view text) {
  finding.details.add("suggestion", Value::of(text));
  finding.fix = {{finding.place, kind, std::string(text)}};
}

}  // namespace

bool is_whole_file(const pipeline::Document& document) {
  return document.source && document.sink && document.source->keys.contains("hostname") &&
         (connectors::traits_of(document.sink).needs_no_options ||
          std::ranges::any_of(document.sink->keys, [](const auto& given) {
            return given.first != "type" && given.first != "name";
          }));
}

bool runs_in_batch_mode(const pipeline::Document& document) {
  const auto mode = document.settings.find(kRuntimeModeKey);
  return mode != document.settings.end() && equal_ignoring_case(mode->second, "batch");
}

std::optional<int> line_of_key(const connectors::GivenKeys& keys, std::string_view key,
                               std::optional<int> block_line) {
  const auto given = keys.find(key);
  return given != keys.end() && given->second.line ? given->second.line : block_line;
}

Finding refused_or_ignored(bool is_refused, Code code, Place place, std::optional<int> line,
                           std::string message, std::string hint) {
  Finding finding = {.severity = is_refused ? Severity::kError : Severity::kWarning,
                     .code = is_refused ? code : Code("ignored_setting"),
                     .line = line,
                     .message = std::move(message),
                     .hint = std::move(hint),
                     .place = std::move(place)};
  const Place& at = finding.place;
  if (!at.block.empty()) finding.details = about_key(at.key.empty() ? at.block : at.key);
  if (!at.key.empty()) finding.details.add("block", Value::string(at.block));
  if (at.item && at.block == "transform")
    finding.details.add("transform_no", rule_number(*at.item));
  return finding;
}

void suggest_name(Finding& finding, std::string_view name) {
  finding.hint = fmt::format("Rename it to {}.", quote(name));
  add_suggestion(finding, Edit::Kind::kRename, name);
}

void suggest_text(Finding& finding, std::string_view value) {
  finding.hint = fmt::format("Write {}.", quote(value));
  add_suggestion(finding, Edit::Kind::kSet, value);
}

std::string where_it_belongs(std::string_view key, std::string_view block) {
  if (!block.empty() && is_one_of(key, pipeline::kBlockKeys)) {
    return fmt::format("Move it to the top level, indented as far as {}.", quote(block));
  }
  const std::string loose = pipeline::means_route_mode(key) ? "routemode" : loose_key(key);
  for (const KeyHome& home : kKeyHomes) {
    if (home.block == block || loose_key(home.key) != loose) continue;
    const bool is_list = home.block == "transform" || home.block == "route";
    return fmt::format("Write it as {} {} {}.", quote(home.key),
                       is_list ? "in a rule under" : "under", quote(home.block));
  }
  return "";
}

std::string needs_release(Release release) {
  return fmt::format("Remove it, or run {} or later.", release.name);
}

}  // namespace route_router::checks

#include "audit/checks/support.h"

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
  finding.with("suggestion", text);
  finding.fix = {{finding.place, kind, std::string(text)}};
}

}  // namespace

bool is_whole_file(const Document& document) {
  return document.source && document.sink && document.source->keys.contains("hostname") &&
         (connectors::traits_of(document.sink).needs_no_options ||
          std::ranges::any_of(document.sink->keys, [](const auto& given) {
            return given.first != "type" && given.first != "name";
          }));
}

bool runs_in_batch_mode(const Document& document) {
  const auto mode = document.settings.find(kRuntimeModeKey);
  return mode != document.settings.end() && equal_ignoring_case(mode->second, "batch");
}

bool reads_only_snapshot(const Document& document) {
  return document.source &&
         (equal_ignoring_case(document.source->option("scan.startup.mode"), "snapshot") ||
          runs_in_batch_mode(document));
}

std::optional<bool> lists(const connectors::Selection& selection, std::string_view key,
                          std::string_view id) {
  return answer_or(std::nullopt, [&] {
    std::string buffer;
    const auto listed = selection.listed(id, buffer);
    return listed ? std::optional(selection.list_matches(key, *listed)) : std::nullopt;
  });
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
  if (!at.key.empty()) finding.with("block", at.block);
  if (at.item && at.block == "transform") finding.with("transform_no", rule_number(*at.item));
  return finding;
}

Finding refused(Code code, Place place, std::optional<int> line, std::string message,
                std::string hint) {
  return refused_or_ignored(true, code, std::move(place), line, std::move(message),
                            std::move(hint));
}

Finding ignored(Place place, std::optional<int> line, std::string message, std::string hint) {
  return refused_or_ignored(false, "ignored_setting", std::move(place), line, std::move(message),
                            std::move(hint));
}

void report_each(const RoutedTables& routed, TableNumbers tables, std::string_view opening,
                 Finding finding, const Report& report) {
  const std::string rest = finding.message;
  for (const std::uint32_t table : tables) {
    poll_interrupt();
    finding.table_id = routed.tables.id(table);
    finding.message = fmt::format("{} {}{}", opening, quote(routed.tables.id(table)), rest);
    report(finding);
  }
}

Finding about_transform(Finding finding, const pipeline::Transforms& transforms, std::uint32_t rule,
                        std::string_view key) {
  finding.line = transforms.rules()[rule].spec->line;
  finding.place = {"transform", rule, std::string(key)};
  finding.with("transform_no", rule_number(rule));
  if (!key.empty() && finding.details.find("key") == nullptr) {
    finding.with("key", key);
  }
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

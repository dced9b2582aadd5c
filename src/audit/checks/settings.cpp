#include "audit/checks/settings.h"

#include <algorithm>
#include <string>

#include "audit/checks/connector_options.h"
#include "audit/checks/file_findings.h"
#include "audit/checks/file_structure.h"
#include "audit/checks/item_lists.h"
#include "audit/checks/patterns.h"
#include "base/interrupt.h"
#include "base/nearest_name.h"
#include "base/text.h"
#include "flink/connectors/options.h"
#include "flink/pipeline/keys.h"

namespace route_router::checks {
namespace {

using connectors::Selection;
using routing::Mode;

void check_mode(const pipeline::RuleSet& rules, std::optional<Mode> argument,
                std::vector<Finding>& findings) {
  const std::optional<std::string>& typed = rules.document().route_mode;
  const Version& version = rules.version();
  std::optional<Finding> finding;
  if (version.fixed_mode) {
    const std::string fixed(name_of(*version.fixed_mode));
    const std::string asked = argument ? std::string(name_of(*argument)) : typed.value_or(fixed);
    if (equal_ignoring_case(asked, fixed)) return;
    finding = {.severity = Severity::kWarning,
               .code = "ignored_setting",
               .message = fmt::format("this version ignores route-mode {}, and always routes as {}",
                                      quote(asked), fixed),
               .hint = "Remove the mode and let no table match two rules, or run 3.6 or later.",
               .details = about_key("route-mode")};
  } else if (const std::string_view variable = find_variable(typed ? *typed : std::string_view());
             !variable.empty()) {
    finding = unfilled_variable("route-mode", variable);
  } else {
    try {
      routing::effective_mode(std::nullopt, typed, version);
      return;
    } catch (const Error& error) {
      finding = finding_of("pipeline_structure", error);
      finding->details.add("key", Value::string("route-mode"));
      finding->place = {.block = "pipeline", .key = "route-mode"};
      const std::string_view modes[] = {name_of(Mode::kAllMatch), name_of(Mode::kFirstMatch)};
      if (const auto meant = nearest_name(typed.value_or(""), modes))
        suggest_text(*finding, *meant);
    }
  }
  finding->line = rules.document().route_mode_line;
  finding->place = {.block = "pipeline", .key = "route-mode"};
  findings.push_back(std::move(*finding));
}

void check_source_option(const Selection& selection, const std::string& type, std::string_view key,
                         std::string_view typed, std::vector<Finding>& findings) {
  if (std::ranges::count(selection.missing_options(), key) > 0) {
    // The check of a known source's options reports it.
    if (std::ranges::count(connectors::known_sources(), type,
                           &connectors::ConnectorOptions::type) == 0) {
      findings.push_back(
          ignored({.block = "source", .key = std::string(key), .blames_key = true}, std::nullopt,
                  fmt::format("this source has no option {} on this version", quote(key)),
                  "Remove it, and narrow tables instead."));
    }
    return;
  }
  const auto fault = std::ranges::find(selection.faults(), key, &Selection::Fault::key);
  std::optional<Error> refusal;
  if (fault != selection.faults().end()) refusal = fault->error;
  if (refusal || selection.reads_as_pattern(key)) {
    check_pattern({key, typed, selection.reading_of(key), selection.parts_of(key)}, refusal,
                  findings);
  }
}

}  // namespace

void check_settings(const pipeline::RuleSet& rules, std::optional<Mode> argument,
                    std::vector<Finding>& findings) {
  const pipeline::Document& document = rules.document();
  const Version& version = rules.version();
  check_connector_options(document, version, findings);
  check_file_structure(document, version, findings);
  check_item_lists(document, version, findings);
  if (document.source) {
    std::size_t next = findings.size();
    for (const auto& [key, typed] : document.source->options) {
      if (is_one_of(key, pipeline::kSourceKeys)) {
        check_source_option(rules.selection(), document.source->type, key, typed, findings);
      }
    }
    for (; next < findings.size(); ++next) findings[next].line = document.source->line;
  }
  check_mode(rules, argument, findings);
}

}  // namespace route_router::checks

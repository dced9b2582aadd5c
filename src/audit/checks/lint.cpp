#include "audit/checks/lint.h"

#include <algorithm>
#include <string>
#include <utility>

#include "audit/checks/file_findings.h"
#include "audit/checks/merges.h"
#include "audit/checks/patterns.h"
#include "audit/checks/proofs.h"
#include "audit/checks/settings.h"
#include "audit/checks/sinks.h"
#include "audit/checks/source_limits.h"
#include "base/interrupt.h"
#include "base/nearest_name.h"
#include "base/text.h"

namespace route_router::checks {
namespace {

using routing::RuleSpec;

// What the version has against the rule, with a pattern and a sink that are beyond doubt in place
// of those that other findings have dealt with.
std::optional<Error> remaining_fault(RuleSpec spec, const Version& version, bool pattern_refused,
                                     bool sink_reported) {
  if (pattern_refused) spec.source_table = "a.b";
  if (sink_reported) spec.sink_table = "a.b";
  try {
    routing::Rule(spec, version);
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

// Points a finding at an unknown key of a rule, and says what the key should be.
void blame_unknown_key(const RuleSpec& spec, std::size_t index, const std::string& key,
                       Finding& finding) {
  finding.place = {"route", index, key, true};
  std::vector<std::string_view> absent;
  if (!spec.source_table) absent.emplace_back("source-table");
  if (!spec.sink_table) absent.emplace_back("sink-table");
  if (!spec.replace_symbol) absent.emplace_back("replace-symbol");
  if (!spec.description) absent.emplace_back("description");
  if (const auto meant = nearest_name(key, absent)) {
    const std::string hint = finding.hint;
    suggest_name(finding, *meant);
    if (!hint.empty()) finding.hint = hint;
  } else if (std::string home = where_it_belongs(key, "route");
             !home.empty() && spec.source_table && spec.sink_table) {
    finding.hint = std::move(home);
  }
}

void check_unknown_keys(const RuleSpec& spec, std::size_t index, Version version,
                        std::vector<Finding>& findings) {
  if (version.parser.is_strict || !spec.source_table || !spec.sink_table) return;
  version.parser.is_strict = true;
  for (const std::string& key : spec.unknown_keys) {
    poll_interrupt();
    RuleSpec alone;
    alone.unknown_keys = {key};
    const std::optional<Error> refusal = remaining_fault(alone, version, true, true);
    findings.push_back({.severity = Severity::kWarning,
                        .code = "ignored_setting",
                        .message = "this version ignores the key " + quote(key),
                        .hint = refusal ? refusal->hint : "",
                        .details = about_key(key)});
    blame_unknown_key(spec, index, key, findings.back());
  }
}

void check_rule(const pipeline::RuleSet& rules, std::size_t index, std::vector<Finding>& findings) {
  const RuleSpec& spec = rules.document().rules[index];
  const Version& version = rules.version();
  const routing::Rule* rule = rules.router().rule(index);

  std::optional<routing::TablePattern> compiled;
  std::optional<Error> refusal;
  if (spec.source_table) {
    try {
      if (rule == nullptr) {
        compiled.emplace(routing::compile_option("source-table", *spec.source_table, version));
      }
    } catch (const Error& error) {
      refusal = error;
    }
    check_pattern(
        {"source-table", *spec.source_table, version, rules.selection().emitted_parts(), index},
        refusal, findings);
  }
  const std::size_t before = findings.size();
  check_sink(index, spec, version,
             rule != nullptr ? &rule->source()
             : compiled      ? &*compiled
                             : nullptr,
             findings);
  if (rule == nullptr) {
    const bool sink_reported = findings.size() > before && findings.back().code == "invalid_sink";
    if (auto fault = remaining_fault(spec, version, refusal.has_value(), sink_reported)) {
      findings.push_back(finding_of("invalid_rule", *fault));
      const bool is_about_keys = version.parser.is_strict || !spec.source_table || !spec.sink_table;
      if (is_about_keys && !spec.unknown_keys.empty()) {
        blame_unknown_key(spec, index, spec.unknown_keys.front(), findings.back());
      }
    }
  }
  check_unknown_keys(spec, index, version, findings);
}

}  // namespace

routing::Mode lenient_mode(const pipeline::RuleSet& rules, std::optional<routing::Mode> argument) {
  try {
    return routing::effective_mode(argument, rules.document().route_mode, rules.version());
  } catch (const Error&) {
    return routing::Mode::kAllMatch;
  }
}

std::vector<Finding> lint_rules(const pipeline::RuleSet& rules,
                                std::optional<routing::Mode> argument) {
  std::vector<Finding> findings;
  check_settings(rules, argument, findings);
  check_source_limits(rules, findings);
  lint_transforms(rules, findings);
  for (std::size_t index = 0; index < rules.document().rules.size(); ++index) {
    poll_interrupt();
    std::size_t next = findings.size();
    check_rule(rules, index, findings);
    for (; next < findings.size(); ++next) findings[next].rule = index;
  }
  prove_rules(rules.router(), lenient_mode(rules, argument), findings);
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    poll_interrupt();
    return a.rule < b.rule;
  });
  return findings;
}

}  // namespace route_router::checks

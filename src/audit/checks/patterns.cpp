#include "audit/checks/patterns.h"

#include "audit/checks/support.h"
#include "base/limits.h"
#include "flink/connectors/options.h"
#include "flink/pipeline/keys.h"
#include "flink/routing/respell.h"
#include "flink/routing/table_pattern.h"

namespace route_router::checks {
namespace {

using connectors::Selection;
using routing::Dialect;

bool is_accepted(std::string_view typed, const Version& version) {
  return !error_from([&] { routing::TablePattern(typed, version); });
}

// Where the first comma stands that Flink CDC will misread.
std::optional<std::string> find_harmful_comma(std::string_view typed, Dialect dialect) {
  for (const routing::Entry& entry : entries_of(typed, dialect)) {
    for (const routing::InnerComma& comma : entry.commas) {
      if (comma.bracket == '{') return "inside { }";
      if (comma.bracket == '[') return "inside [ ]";
      if (comma.bracket == '(' && dialect == Dialect::kParts) return "inside ( )";
      if (comma.escaped && dialect == Dialect::kWholeId) return "after a backslash";
    }
  }
  return std::nullopt;
}

Place place_of(const PatternOption& option) {
  return option.rule ? rule_place(*option.rule, option.key) : source_place(option.key);
}

// An exclusion with no separator, such as `tmp_\.*`, is far likelier meant for tables than for
// databases, which is how routing::respell() would take it.
std::optional<routing::Respelling> respell_option(const PatternOption& option) {
  if (option.key != "tables.exclude" || option.typed.size() > kMaxPatternBytes) {
    return routing::respell(option.typed, option.version, option.parts);
  }
  std::string qualified;
  for (const routing::Entry& entry : entries_of(option.typed, option.version.dialect)) {
    const std::string text(trim(entry.text));
    const bool is_bare =
        routing::mend_separators(text, option.version, option.parts) == text + ".\\.*";
    qualified += is_bare ? "\\.*." + text : std::string(entry.text);
    if (entry.end != '\0') qualified += entry.end;
  }
  if (auto mended = routing::respell(qualified, option.version, option.parts)) return mended;
  if (qualified == option.typed || !is_accepted(qualified, option.version)) return std::nullopt;
  return routing::Respelling{qualified, "Each entry is a whole id."};
}

class PatternCheck {
 public:
  PatternCheck(const PatternOption& option, const Report& report)
      : option_(option), report_(report) {}

  // Whether a mistake was found, and mending it makes the version accept the pattern.
  bool find_mistakes(bool refused) {
    const Version& version = option_.version;
    const std::string single = routing::mend_backslashes(option_.typed);
    const auto dot_severity = [&] {
      return refused && !is_accepted(routing::mend_commas(option_.typed, version), version)
                 ? Severity::kError
                 : Severity::kWarning;
    };
    if (routing::mend_dots(single, version, option_.parts) != single) {
      report_mistake(dot_severity(), "reversed_dot",
                     R"(repeats the separator ".", where "\." is any character)",
                     R"(Write "\.*" for any text.)");
    } else if (single != option_.typed && contains(option_.typed, R"(\\.)")) {
      report_mistake(dot_severity(), "reversed_dot", R"(has "\\.", where "\." is any character)",
                     "Write single backslashes.");
    } else if (single != option_.typed) {
      report_mistake(Severity::kWarning, "doubled_backslash", "asks for a backslash in a name",
                     "Write single backslashes.");
    }
    if (routing::mend_separators(single, version, option_.parts) != single) {
      report_mistake(
          Severity::kWarning, "loose_separator",
          version.dialect == Dialect::kParts
              ? R"(has too few parts to match, since "\." is any character and no separator)"
              : R"(has "\.", which is any character, where the separator "." belongs)",
          R"(Write "." between the parts of an id.)");
    }
    if (const std::optional<std::string> place = find_harmful_comma(single, version.dialect)) {
      report_mistake(
          Severity::kError, "comma_in_pattern",
          fmt::format("has a comma {}, and Flink CDC splits at every comma", *place),
          R"x(Write "(a|b)" for a choice, "\d\d?" for "\d{1,2}", and "\x2c" for a comma.)x");
    }
    if (!refused && routing::mend_equal_parts(single, version) != single) {
      report_mistake(Severity::kWarning, "ignored_setting",
                     "has two parts that are spelled alike, and this version drops the second",
                     "Spell them differently.");
    }
    return mended_.has_value() && found_error_;
  }

  // Reports the finding with the mended pattern, if there is one, as its hint.
  void report_with_suggestion(Finding finding) {
    if (!mended_) mended_ = respell_option(option_);
    finding.with("key", option_.key);
    finding.place = place_of(option_);
    if (mended_) {
      finding.hint = routing::write_instead(option_.typed, mended_->pattern);
      suggest_value(finding, finding.place, mended_->pattern);
    }
    report_(finding);
  }

 private:
  void report_mistake(Severity severity, Code code, const std::string& what, const char* hint) {
    found_error_ |= severity == Severity::kError;
    report_with_suggestion(
        {.severity = severity,
         .code = code,
         .message = fmt::format("{} {} {}", option_.key, quote(option_.typed), what),
         .hint = hint});
  }

  const PatternOption& option_;
  const Report& report_;
  std::optional<routing::Respelling> mended_;
  bool found_error_ = false;
};

void check_source_option(const Selection& selection, const std::string& type, std::string_view key,
                         std::string_view typed, const Report& report) {
  if (std::ranges::count(selection.missing_options(), key) > 0) {
    // The check of a known source's options reports it.
    if (std::ranges::count(connectors::known_sources(), type,
                           &connectors::ConnectorOptions::type) == 0) {
      report(ignored({.block = "source", .key = std::string(key), .blames_key = true}, std::nullopt,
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
                  report);
  }
}

}  // namespace

void check_pattern(const PatternOption& option, const std::optional<Error>& refusal,
                   const Report& report) {
  const bool of_rule = option.key == "source-table";
  const Code code = of_rule ? Code("invalid_rule") : Code("pipeline_structure");
  if (const std::string_view variable = find_variable(option.typed); refusal && !variable.empty()) {
    // A warning alone would pass an audit that could route nothing.
    Finding warning = unfilled_variable(option.key, variable);
    warning.place = place_of(option);
    report(warning);
    Finding error = finding_of(code, *refusal);
    error.place = place_of(option);
    error.hint = fmt::format("Fill in {} first.", quote(variable));
    return report(error.with("key", option.key));
  }
  PatternCheck check(option, report);
  const bool explained = (of_rule || !refusal) && option.typed.size() <= kMaxPatternBytes &&
                         check.find_mistakes(refusal.has_value());
  if (!refusal || explained) return;
  check.report_with_suggestion(finding_of(code, *refusal));
}

std::string_view find_variable(std::string_view text) {
  const std::size_t begin = std::min(text.find("${"), text.find("{{"));
  if (begin == std::string_view::npos) return {};
  const std::string_view closing = text[begin] == '$' ? "}" : "}}";
  const std::size_t end = text.find(closing, begin);
  if (end == std::string_view::npos) return {};
  return text.substr(begin, end + closing.size() - begin);
}

Finding unfilled_variable(std::string_view key, std::string_view variable) {
  Finding finding{
      .severity = Severity::kWarning,
      .code = "placeholder",
      .message = fmt::format("{} holds {}, which Flink CDC does not fill in", key, quote(variable)),
      .hint =
          "Write the value itself. If the deployment fills in ${NAME}, give its value to "
          "route_from_yaml in variables, or to route-audit with --var.",
      .details = about_key(key)};
  return finding.with("variable", shorten(variable));
}

void check_source_patterns(const RuleSet& rules, const Report& report) {
  const std::optional<Connector>& source = rules.document().source;
  if (!source) return;
  for (const auto& [key, typed] : source->options) {
    if (!is_one_of(key, pipeline::kSourceKeys)) continue;
    check_source_option(rules.selection(), source->type, key, typed, [&](Finding finding) {
      finding.line = source->line;
      report(finding);
    });
  }
}

}  // namespace route_router::checks

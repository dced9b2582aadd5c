#include "audit/checks/patterns.h"

#include <algorithm>
#include <string>

#include "audit/checks/places.h"
#include "base/limits.h"
#include "base/text.h"
#include "flink/routing/entries.h"
#include "flink/routing/table_pattern.h"

namespace route_router::checks {
namespace {

using routing::Dialect;

bool is_accepted(std::string_view typed, const Version& version) {
  try {
    routing::TablePattern(typed, version);
  } catch (const Error&) {
    return false;
  }
  return true;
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
  PatternCheck(const PatternOption& option, std::vector<Finding>& findings)
      : option_(option), findings_(findings) {}

  // Whether a mistake was found, and mending it makes the version accept the pattern.
  bool find_mistakes(bool refused) {
    const Version& version = option_.version;
    const std::string single = routing::mend_backslashes(option_.typed);
    const auto blame = [&] {
      return refused && !is_accepted(routing::mend_commas(option_.typed, version), version)
                 ? Severity::kError
                 : Severity::kWarning;
    };
    if (routing::mend_dots(single, version, option_.parts) != single) {
      report(blame(), "reversed_dot", R"(repeats the separator ".", where "\." is any character)",
             R"(Write "\.*" for any text.)");
    } else if (single != option_.typed && contains(option_.typed, R"(\\.)")) {
      report(blame(), "reversed_dot", R"(has "\\.", where "\." is any character)",
             "Write single backslashes.");
    } else if (single != option_.typed) {
      report(Severity::kWarning, "doubled_backslash", "asks for a backslash in a name",
             "Write single backslashes.");
    }
    if (routing::mend_separators(single, version, option_.parts) != single) {
      report(Severity::kWarning, "loose_separator",
             version.dialect == Dialect::kParts
                 ? R"(has too few parts to match, since "\." is any character and no separator)"
                 : R"(has "\.", which is any character, where the separator "." belongs)",
             R"(Write "." between the parts of an id.)");
    }
    if (const std::optional<std::string> place = find_harmful_comma(single, version.dialect)) {
      report(Severity::kError, "comma_in_pattern",
             fmt::format("has a comma {}, and Flink CDC splits at every comma", *place),
             R"x(Write "(a|b)" for a choice, "\d\d?" for "\d{1,2}", and "\x2c" for a comma.)x");
    }
    if (!refused && routing::mend_equal_parts(single, version) != single) {
      report(Severity::kWarning, "ignored_setting",
             "has two parts that are spelled alike, and this version drops the second",
             "Spell them differently.");
    }
    return mended_.has_value() && found_error_;
  }

  // Makes the respelling, if there is one, the finding's hint.
  void suggest(Finding& finding) {
    if (!mended_) mended_ = respell_option(option_);
    finding.details.add("key", Value::string(std::string(option_.key)));
    finding.place = place_of(option_);
    if (!mended_) return;
    finding.hint = routing::write_instead(option_.typed, mended_->pattern);
    suggest_value(finding, finding.place, mended_->pattern);
  }

 private:
  void report(Severity severity, Code code, const std::string& what, const char* hint) {
    found_error_ |= severity == Severity::kError;
    suggest(findings_.emplace_back(
        Finding{.severity = severity,
                .code = code,
                .message = fmt::format("{} {} {}", option_.key, quote(option_.typed), what),
                .hint = hint}));
  }

  const PatternOption& option_;
  std::vector<Finding>& findings_;
  std::optional<routing::Respelling> mended_;
  bool found_error_ = false;
};

}  // namespace

void check_pattern(const PatternOption& option, const std::optional<Error>& refusal,
                   std::vector<Finding>& findings) {
  const bool of_rule = option.key == "source-table";
  const Code code = of_rule ? Code("invalid_rule") : Code("pipeline_structure");
  if (const std::string_view variable = find_variable(option.typed); refusal && !variable.empty()) {
    // A warning alone would pass an audit that could route nothing.
    findings.emplace_back(unfilled_variable(option.key, variable)).place = place_of(option);
    Finding& error = findings.emplace_back(finding_of(code, *refusal));
    error.place = place_of(option);
    error.hint = fmt::format("Fill in {} first.", quote(variable));
    error.details.add("key", Value::string(std::string(option.key)));
    return;
  }
  PatternCheck check(option, findings);
  const bool explained = (of_rule || !refusal) && option.typed.size() <= kMaxPatternBytes &&
                         check.find_mistakes(refusal.has_value());
  if (!refusal || explained) return;
  check.suggest(findings.emplace_back(finding_of(code, *refusal)));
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
  finding.details.add("variable", Value::string(shorten(variable)));
  return finding;
}

}  // namespace route_router::checks

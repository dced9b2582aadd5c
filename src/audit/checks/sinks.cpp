#include "audit/checks/sinks.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "audit/checks/patterns.h"
#include "audit/checks/places.h"
#include "audit/checks/sink_text.h"
#include "base/limits.h"
#include "base/text.h"
#include "flink/routing/rule.h"

namespace route_router::checks {
namespace {

using routing::RuleSpec;
using routing::SinkTemplate;

constexpr std::string_view kUsualSymbol = "<>";

class SinkCheck {
 public:
  SinkCheck(std::size_t rule, const RuleSpec& spec, const Version& version,
            const routing::TablePattern* source, std::vector<Finding>& findings)
      : rule_(rule),
        spec_(spec),
        version_(version),
        whole_(source == nullptr ? nullptr : source->whole()),
        findings_(findings),
        pattern_(spec.source_table ? *spec.source_table : std::string_view()),
        sink_(spec.sink_table.value_or("")),
        symbol_(spec.replace_symbol.value_or("")),
        expands_(version.expansion != routing::Expansion::kPlainText && !spec.replace_symbol),
        rest_(symbol_.empty() ? sink_ : replace_all(sink_, symbol_, "x")) {}

  void run() {
    const bool has_variable = check_references();
    check_symbol();
    if (has_variable || check_pattern_syntax()) return;
    if (!expands_) {
      check_parts(rest_);
      check_backslashes();
    } else if (whole_ != nullptr) {
      check_template(*whole_);
    } else if (find_references(sink_).empty()) {
      check_parts(sink_);
    }
  }

 private:
  // `fix` replaces the general hint, if the version accepts it.
  void report(Severity severity, Code code, std::string message, std::string hint,
              const std::optional<RuleSpec>& fix = std::nullopt) {
    Finding& finding = findings_.emplace_back(Finding{.severity = severity,
                                                      .code = code,
                                                      .sink_table = sink_,
                                                      .message = std::move(message),
                                                      .hint = std::move(hint),
                                                      .place = sink_table_place(rule_)});
    if (!fix || !works(*fix)) return;
    std::vector<std::string> steps;
    const auto note = [&](const char* key, std::optional<std::string> RuleSpec::*member) {
      const std::optional<std::string>& value = (*fix).*member;
      if (value == spec_.*member) return;
      finding.details.add(key, value ? Value::string(*value) : Value());
      finding.fix.push_back({rule_place(rule_, key), value ? Edit::Kind::kSet : Edit::Kind::kRemove,
                             value.value_or("")});
      steps.push_back(value ? fmt::format(R"(set {} to "{}")", key, *value)
                            : "remove " + std::string(key));
    };
    note("source-table", &RuleSpec::source_table);
    note("sink-table", &RuleSpec::sink_table);
    note("replace-symbol", &RuleSpec::replace_symbol);
    if (steps.empty()) return;
    finding.hint = join(steps, ", and ") + ".";
    finding.hint[0] = ascii_upper(finding.hint[0]);
  }

  bool works(RuleSpec fix) const {
    if (fix.replace_symbol && !version_.has_replace_symbol) return false;
    fix.unknown_keys.clear();
    try {
      return routing::Rule(fix, version_).sink().fault() == nullptr;
    } catch (const Error&) {
      return false;
    }
  }

  RuleSpec with(std::string sink, std::optional<std::string_view> symbol) const {
    RuleSpec fix = spec_;
    fix.sink_table = std::move(sink);
    fix.replace_symbol = symbol;
    return fix;
  }

  RuleSpec with(std::string sink) const { return with(std::move(sink), spec_.replace_symbol); }

  // The table's own name in place of `piece`, unless other references would be left.
  std::optional<RuleSpec> with_name_for(std::string_view piece) const {
    const std::string_view symbol = symbol_.empty() ? kUsualSymbol : symbol_;
    std::string sink = replace_all(sink_, piece, symbol);
    if (!find_references(sink).empty()) return std::nullopt;
    return with(std::move(sink), symbol);
  }

  // A group in place of `symbol`, so that the rule needs no replace-symbol.
  std::optional<RuleSpec> with_group_for(std::string_view symbol) const {
    if (version_.expansion == routing::Expansion::kPlainText) return std::nullopt;
    if (symbol.empty() || !contains(sink_, symbol)) return with(sink_, std::nullopt);
    const std::optional<NameGroup> name = capture_table_name(pattern_);
    if (!name) return std::nullopt;
    std::string sink = sink_;
    for (std::string_view reference : find_references(sink_)) {
      if (name->added && is_digit(reference[1]) && reference[1] - '0' >= name->group) {
        ++sink[reference.data() - sink_.data() + 1];
      }
    }
    RuleSpec fix = with(replace_all(sink, symbol, "$" + std::to_string(name->group)), std::nullopt);
    fix.source_table = name->pattern;
    return fix;
  }

  std::string subject() const { return "sink-table " + quote(sink_); }

  // Whether the sink holds a variable, so that its final text is unknown.
  bool check_references() {
    std::string_view capture;
    std::string_view variable;
    for (std::string_view reference : find_references(rest_)) {
      const std::string name(reference.substr(2, reference.size() - 3));
      if (std::ranges::all_of(name, is_digit) || contains(pattern_, fmt::format("(?<{}>", name))) {
        // A "$1" that the pattern spells out is part of a name.
        if (capture.empty() && !contains(pattern_, "\\" + std::string(reference))) {
          capture = reference;
        }
        continue;
      }
      // A name that could be a group's is a missing group too, or only that beside other groups.
      const bool like_group = expands_ && whole_ != nullptr &&
                              std::ranges::all_of(name, is_ascii_alnum) &&
                              name != ascii_upper(name);
      if (like_group && !whole_->group_names().empty()) continue;
      if (like_group) check_template(*whole_);
      variable = reference;
      Finding& finding = findings_.emplace_back(unfilled_variable("sink-table", variable));
      finding.sink_table = sink_;
      finding.place = sink_table_place(rule_);
      break;
    }
    if (!capture.empty() && !expands_) report_capture(capture);
    return !variable.empty();
  }

  void report_capture(std::string_view capture) {
    const bool plain = version_.expansion == routing::Expansion::kPlainText;
    std::optional<RuleSpec> fix = with_group_for(symbol_);
    const std::optional<NameGroup> name = capture_table_name(pattern_);
    const bool is_name = name && (capture == "$" + std::to_string(name->group)) &&
                         (!name->added || !contains(pattern_, "("));
    if (plain && is_name) fix = with_name_for(capture);
    const char* hint = plain ? "Write a rule for each sink, or run 3.6 or later."
                             : "Remove replace-symbol, and capture the table's name in a group.";
    if (spec_.replace_symbol && version_.has_replace_symbol) {
      report(
          Severity::kWarning, "capture_with_symbol",
          fmt::format("{} in {} stays as typed beside replace-symbol", quote(capture), subject()),
          hint, fix);
    } else {
      report(Severity::kWarning, "ignored_setting",
             fmt::format("this version leaves {} in {} as typed", quote(capture), subject()), hint,
             fix);
    }
  }

  void check_symbol() {
    const char* no_symbol = "Write a rule for each table, or run 3.2 or later.";
    const std::string_view lookalike = find_symbol_lookalike(rest_);
    const bool has_references = !find_references(rest_).empty();
    if (spec_.replace_symbol && !version_.has_replace_symbol) {
      report(Severity::kWarning, "ignored_setting", "this version ignores replace-symbol",
             no_symbol);
      findings_.back().place = rule_place(rule_, "replace-symbol");
    } else if (spec_.replace_symbol && (symbol_.empty() || !contains(sink_, symbol_))) {
      report(Severity::kWarning, "placeholder",
             symbol_.empty()
                 ? "an empty replace-symbol puts the table's name between all characters"
                 : subject() + " lacks the replace-symbol " + quote(symbol_),
             R"(Put the symbol where the table's name belongs, as in "ods.<>", or else remove )"
             "replace-symbol.",
             lookalike.empty() ? std::nullopt : std::optional(with(sink_, lookalike)));
    } else if (!lookalike.empty()) {
      report(Severity::kWarning, "placeholder",
             fmt::format("{} in {} stays as typed, since it is not the rule's replace-symbol",
                         quote(lookalike), subject()),
             version_.has_replace_symbol ? "Name it in replace-symbol, or use a group." : no_symbol,
             spec_.replace_symbol         ? with_name_for(lookalike)
             : has_references && expands_ ? with_group_for(lookalike)
                                          : with(sink_, lookalike));
    }
  }

  bool check_pattern_syntax() {
    const std::string piece(find_pattern_syntax(rest_));
    if (piece.empty()) return false;
    if (piece == "," || piece == "|") {
      report(Severity::kError, "invalid_sink", subject() + " is a list, and a rule has one sink",
             "Write a rule for each sink.");
      return true;
    }
    std::optional<RuleSpec> fix;
    if (is_digit(piece.back())) {
      if (expands_) fix = with(replace_all(sink_, piece, "$" + piece.substr(1)));
    } else if (piece == "*" && contains(sink_, ".*") && std::ranges::count(sink_, '.') > 1) {
      fix = with_name_for(".*");
    } else if (contains(piece, "*") || contains(piece, "\\.")) {
      fix = with_name_for(piece);
    }
    report(Severity::kError, "invalid_sink",
           fmt::format("{} holds {}, but a sink is a name and no pattern", subject(), quote(piece)),
           "Write the sink's name. From 3.2, replace-symbol puts the table's name in it; from 3.6, "
           "$1 puts a group.",
           fix);
    return true;
  }

  void check_template(const regex::Pattern& whole) {
    const SinkTemplate sink = SinkTemplate::replacement(sink_, whole);
    if (const Error* fault = sink.fault()) {
      report(Severity::kError, "invalid_sink", fault->message, fault->hint, mend_template(whole));
      return;
    }
    std::optional<regex::Tree> tree;
    std::string sample;
    for (const SinkTemplate::Segment& segment : sink.segments()) {
      sample += segment.text;
      if (segment.insert < 0) continue;
      if (!tree) tree = whole.tree();
      sample += 'x';
      for (std::size_t dots = std::min<std::size_t>(least_dots(*tree, segment.insert), 3); dots > 0;
           --dots) {
        sample += ".x";
      }
    }
    check_parts(sample);
  }

  std::optional<RuleSpec> mend_template(const regex::Pattern& whole) const {
    std::string sink = escape_stray_dollars(sink_);
    const std::vector<std::string_view> references = find_references(sink_);
    for (std::string_view reference : references) {
      if (reference.size() == 4 && is_digit(reference[2])) {
        sink = replace_all(sink, reference, std::string{'$', reference[2]});
      } else if (references.size() == 1 && whole.group_count() == 0) {
        return with_name_for(reference);
      } else if (references.size() == 1 && whole.group_count() == 1 && sink == sink_) {
        sink = replace_all(sink, reference, "$1");
      }
    }
    return with(sink);
  }

  // `sample` is shaped like every sink that the rule gives.
  void check_parts(std::string_view sample) {
    const std::vector<std::string_view> parts = split(sample, '.');
    if (std::ranges::count(parts, "") > 0) {
      report(Severity::kError, "invalid_sink",
             subject() + (sample.empty() ? " is empty" : " has an empty part"),
             R"(Give each part a name, as in "ods.orders".)");
    } else if (parts.size() > 3) {
      report(Severity::kError, "invalid_sink",
             fmt::format("{} gives {} parts, and an id has at most three", subject(), parts.size()),
             R"(Leave out a part, or join two with "_".)");
    }
  }

  void check_backslashes() {
    if (!contains(rest_, "\\$") && !contains(rest_, "\\.")) return;
    report(Severity::kWarning, "ignored_setting",
           fmt::format("the backslash in {} protects nothing {}, and stays in the name", subject(),
                       spec_.replace_symbol ? "beside replace-symbol" : "on this version"),
           "Remove it.", with(replace_all(replace_all(sink_, "\\$", "$"), "\\.", ".")));
  }

  std::size_t rule_;
  const RuleSpec& spec_;
  const Version& version_;
  const regex::Pattern* whole_;
  std::vector<Finding>& findings_;
  std::string_view pattern_;
  std::string sink_;
  std::string symbol_;
  bool expands_;      // the sink is a Java replacement string
  std::string rest_;  // the sink, with a plain letter for each symbol
};

}  // namespace

void check_sink(std::size_t rule, const RuleSpec& spec, const Version& version,
                const routing::TablePattern* source, std::vector<Finding>& findings) {
  if (!spec.sink_table || spec.sink_table->size() > kMaxSinkTemplateBytes) return;
  SinkCheck(rule, spec, version, source, findings).run();
}

}  // namespace route_router::checks

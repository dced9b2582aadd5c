// Each route rule taken alone: its keys, its `sink-table` and its `replace-symbol`. patterns.h
// checks its `source-table`.
#include <numeric>

#include "audit/checks/patterns.h"
#include "audit/checks/support.h"
#include "base/limits.h"
#include "flink/routing/respell.h"
#include "flink/routing/rule.h"
#include "flink/routing/table_pattern.h"
#include "regex/parser.h"

namespace route_router::checks {
namespace {

using regex::Node;
using routing::RuleSpec;
using routing::SinkTemplate;

// A pattern in which one group is the table's own name.
struct NameGroup {
  std::string pattern;
  int group;
  bool added;  // so the groups from this one on have moved up
};

constexpr std::size_t kNowhere = std::string_view::npos;

// The reference at the start of the text, or else nothing.
std::string_view reference_at(std::string_view text) {
  if (text.size() < 2 || text[0] != '$') return {};
  if (is_digit(text[1])) return text.substr(0, 2);
  return text.substr(0, text[1] == '{' ? text.find('}') + 1 : 0);
}

// The dots that any match has within `group`, or within the node if `inside`.
std::size_t count_dots(const Node& node, int group, bool inside) {
  inside |= node.kind == regex::Kind::kGroup && node.group == group;
  std::vector<std::size_t> counts;
  counts.reserve(node.children.size());
  for (const Node& child : node.children) counts.push_back(count_dots(child, group, inside));
  switch (node.kind) {
    case regex::Kind::kLiteral:
      return inside ? std::ranges::count(node.text, '.') : 0;
    case regex::Kind::kAlternation:
      return std::ranges::min(counts);
    case regex::Kind::kRepeat:
      return node.min == 0 ? 0 : counts.front();
    case regex::Kind::kLookahead:
    case regex::Kind::kLookbehind:
      return 0;
    default:
      return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
  }
}

// Each `$1` and `${name}` that no backslash protects, as views into `sink`.
std::vector<std::string_view> find_references(std::string_view sink) {
  std::vector<std::string_view> references;
  for (std::size_t at = 0; at < sink.size(); at += sink[at] == '\\' ? 2 : 1) {
    const std::string_view reference = reference_at(sink.substr(at));
    if (!reference.empty()) references.push_back(reference);
  }
  return references;
}

// The first `<>`, `<table>`, `{table}`, `{{table}}` or `%s`, or else nothing.
std::string_view find_symbol_lookalike(std::string_view sink) {
  for (std::size_t at = 0; at < sink.size(); at += sink[at] == '\\' ? 2 : 1) {
    const std::string_view rest = sink.substr(at);
    if (rest.starts_with("%s")) return rest.substr(0, 2);
    const bool braces = rest.starts_with('{') && (at == 0 || sink[at - 1] != '$');
    if (!braces && !rest.starts_with('<') && !rest.starts_with("#{")) continue;
    const std::size_t close = rest.find(rest[0] == '<' ? '>' : '}');
    if (close != kNowhere) return rest.substr(0, rest.find_first_not_of(rest[close], close));
  }
  return {};
}

// The first piece of a table pattern, such as `\.*`, `\d+` or `[0-9]`, or else nothing.
std::string_view find_pattern_syntax(std::string_view sink) {
  constexpr std::string_view kPieces[] = {"(\\.*)", "(\\.+)", "(.*)", "(.+)", "\\.*", "\\.+",
                                          "\\d",    "\\w",    "*",    ",",    ".+"};
  for (std::size_t at = 0; at < sink.size(); at += sink[at] == '\\' ? 2 : 1) {
    const std::string_view rest = sink.substr(at);
    for (std::string_view piece : kPieces) {
      if (rest.starts_with(piece)) return rest.substr(0, piece.size());
    }
    if (rest[0] == '|' && rest.find_first_of(".)") != kNowhere) return rest.substr(0, 1);
    if (rest.size() > 1 && rest[0] == '\\' && is_digit(rest[1]) &&
        !(at > 1 && sink[at - 2] == '$')) {  // `$1\0` is group 1 and a zero
      return rest.substr(0, 2);
    }
    const std::string_view set = rest.substr(0, rest[0] == '[' ? rest.find(']') + 1 : 0);
    if (contains(set, "-")) return set;
  }
  return {};
}

// A backslash before every `$` that starts no reference.
std::string escape_stray_dollars(std::string_view sink) {
  std::string result;
  for (std::size_t at = 0, size = 0; at < sink.size(); at += size) {
    size = sink[at] == '\\' ? 2 : 1;
    if (sink[at] == '$' && reference_at(sink.substr(at)).empty()) result += '\\';
    result += sink.substr(at, size);
  }
  return result;
}

// For a single entry with at most eight groups.
std::optional<NameGroup> capture_table_name(std::string_view typed) {
  if (typed.size() > kMaxSinkTemplateBytes) return std::nullopt;
  const std::vector<routing::Entry> entries = entries_of(typed, routing::Dialect::kWholeId);
  const std::vector<routing::Dot>& dots = entries.front().dots;
  const auto separator =
      std::find_if(dots.rbegin(), dots.rend(), [](const auto& dot) { return dot.is_separator(); });
  if (entries.size() != 1 || separator == dots.rend() || separator->in_group) return std::nullopt;
  try {
    const std::string head(typed.substr(0, separator->end));
    const std::string name(trim(typed.substr(separator->end)));
    const int before = regex::parse(head, false).group_count;
    const regex::Tree tree = regex::parse(name, false);
    const Node* only = &tree.root;
    while (only->kind == regex::Kind::kSequence && only->children.size() == 1)
      only = &only->child();
    if (before + tree.group_count > 8) return std::nullopt;
    if (only->kind == regex::Kind::kGroup && only->group != 0) {
      return NameGroup{std::string(typed), before + 1, false};
    }
    return NameGroup{fmt::format("{}({})", head, name), before + 1, true};
  } catch (const Error&) {
    return std::nullopt;
  }
}

constexpr std::string_view kUsualSymbol = "<>";

// Checks one rule's `sink-table` and `replace-symbol`.
class SinkCheck {
 public:
  // `source` is the rule's pattern, or null if the version refuses that.
  SinkCheck(std::size_t rule, const RuleSpec& spec, const Version& version,
            const routing::TablePattern* source, const Report& report)
      : rule_(rule),
        spec_(spec),
        version_(version),
        whole_(source == nullptr ? nullptr : source->whole()),
        report_(report),
        pattern_(spec.source_table ? *spec.source_table : std::string_view()),
        sink_(spec.sink_table.value_or("")),
        symbol_(spec.replace_symbol.value_or("")),
        expands_(version.expansion != routing::Expansion::kPlainText && !spec.replace_symbol),
        without_symbols_(symbol_.empty() ? sink_ : replace_all(sink_, symbol_, "x")) {}

  void run() {
    const bool has_variable = check_references();
    check_symbol();
    if (has_variable || check_pattern_syntax()) return;
    if (!expands_) {
      check_parts(without_symbols_);
      check_backslashes();
    } else if (whole_ != nullptr) {
      check_template(*whole_);
    } else if (find_references(sink_).empty()) {
      check_parts(sink_);
    }
  }

 private:
  Finding about_sink(Finding finding) const {
    finding.sink_table = sink_;
    finding.place = sink_table_place(rule_);
    return finding;
  }

  // `fix` replaces the general hint, if the version accepts it.
  void report(Severity severity, Code code, std::string message, std::string hint,
              const std::optional<RuleSpec>& fix = std::nullopt) const {
    Finding finding =
        about_sink({.severity = severity, .code = code, .message = std::move(message)});
    if (fix && works(*fix)) finding.fix = edits_between(spec_, *fix, rule_);
    std::vector<std::string> steps;
    for (const Edit& edit : finding.fix) {
      const std::string& key = edit.place.key;
      const bool sets = edit.kind == Edit::Kind::kSet;
      finding.with(key, sets ? Value::of(edit.text) : Value());
      steps.push_back(sets ? fmt::format(R"(set {} to "{}")", key, edit.text) : "remove " + key);
    }
    finding.hint = steps.empty() ? std::move(hint) : join(steps, ", and ") + ".";
    if (!steps.empty()) finding.hint[0] = ascii_upper(finding.hint[0]);
    report_(finding);
  }

  bool works(RuleSpec fix) const {
    if (fix.replace_symbol && !version_.has_replace_symbol) return false;
    fix.unknown_keys.clear();
    return answer_or(false, [&] { return routing::Rule(fix, version_).sink().fault() == nullptr; });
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
    for (std::string_view reference : find_references(without_symbols_)) {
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
      report_(about_sink(unfilled_variable("sink-table", variable)));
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
    const std::string_view lookalike = find_symbol_lookalike(without_symbols_);
    const bool has_references = !find_references(without_symbols_).empty();
    if (spec_.replace_symbol && !version_.has_replace_symbol) {
      report_({.severity = Severity::kWarning,
               .code = "ignored_setting",
               .sink_table = sink_,
               .message = "this version ignores replace-symbol",
               .hint = no_symbol,
               .place = rule_place(rule_, "replace-symbol")});
    } else if (spec_.replace_symbol && (symbol_.empty() || !contains(sink_, symbol_))) {
      // From 3.6, only a symbol keeps these two characters text.
      if (!symbol_.empty() && lookalike.empty() && !has_references &&
          sink_.find_first_of("$\\") != sink_.npos)
        return;
      report(Severity::kWarning, "placeholder",
             symbol_.empty()
                 ? "an empty replace-symbol puts the table's name between all characters"
                 : fmt::format("{} lacks the replace-symbol {}", subject(), quote(symbol_)),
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
    const std::string piece(find_pattern_syntax(without_symbols_));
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
      return report(Severity::kError, "invalid_sink", fault->message, fault->hint,
                    mend_template(whole));
    }
    std::optional<regex::Tree> tree;
    std::string sample;
    for (const SinkTemplate::Segment& segment : sink.segments()) {
      sample += segment.text;
      if (segment.insert < 0) continue;
      if (!tree) tree = whole.tree();
      sample += 'x';
      const std::size_t dots = count_dots(tree->root, segment.insert, segment.insert == 0);
      for (std::size_t dot = 0; dot < dots && dot < 3; ++dot) sample += ".x";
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
    if (!contains(without_symbols_, "\\$") && !contains(without_symbols_, "\\.")) return;
    report(Severity::kWarning, "ignored_setting",
           fmt::format("the backslash in {} protects nothing {}, and stays in the name", subject(),
                       spec_.replace_symbol ? "beside replace-symbol" : "on this version"),
           "Remove it.", with(replace_all(replace_all(sink_, "\\$", "$"), "\\.", ".")));
  }

  std::size_t rule_;
  const RuleSpec& spec_;
  const Version& version_;
  const regex::Pattern* whole_;
  const Report& report_;
  std::string_view pattern_;
  std::string sink_;
  std::string symbol_;
  bool expands_;                 // the sink is a Java replacement string
  std::string without_symbols_;  // the sink, with a plain letter for each symbol
};

// Why the version refuses the rule, apart from a pattern or a sink that has been reported already.
// Those are replaced by valid ones.
std::optional<Error> remaining_fault(RuleSpec spec, const Version& version, bool pattern_refused,
                                     bool sink_reported) {
  if (pattern_refused) spec.source_table = "a.b";
  if (sink_reported) spec.sink_table = "a.b";
  return error_from([&] { routing::Rule(spec, version); });
}

// Points a finding at an unknown key of a rule, and says what the key should be.
void blame_unknown_key(const RuleSpec& spec, std::size_t index, const std::string& key,
                       Finding& finding) {
  finding.place = {"route", index, key, true};
  std::vector<std::string_view> absent;
  for (const auto& [name, member] : kRuleMembers) {
    if (!(spec.*member)) absent.emplace_back(name);
  }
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
                        const Report& report) {
  if (version.parser.is_strict || !spec.source_table || !spec.sink_table) return;
  version.parser.is_strict = true;
  for (const std::string& key : spec.unknown_keys) {
    poll_interrupt();
    RuleSpec alone;
    alone.unknown_keys = {key};
    const std::optional<Error> refusal = remaining_fault(alone, version, true, true);
    Finding finding{.severity = Severity::kWarning,
                    .code = "ignored_setting",
                    .message = "this version ignores the key " + quote(key),
                    .hint = refusal ? refusal->hint : "",
                    .details = about_key(key)};
    blame_unknown_key(spec, index, key, finding);
    report(finding);
  }
}

void check_rule(const RuleSet& rules, std::size_t index, const Report& report) {
  const RuleSpec& spec = rules.document().rules[index];
  const Version& version = rules.version();
  const routing::Rule* rule = rules.router().rule(index);

  std::optional<routing::TablePattern> compiled;
  const routing::TablePattern* source = rule != nullptr ? &rule->source() : nullptr;
  std::optional<Error> refusal;
  if (spec.source_table) {
    if (rule == nullptr) {
      refusal = error_from([&] {
        source =
            &compiled.emplace(routing::compile_option("source-table", *spec.source_table, version));
      });
    }
    check_pattern(
        {"source-table", *spec.source_table, version, rules.selection().emitted_parts(), index},
        refusal, report);
  }
  bool sink_reported = false;
  const Report on_sink = [&](const Finding& finding) {
    sink_reported = finding.code == "invalid_sink";
    report(finding);
  };
  if (spec.sink_table && spec.sink_table->size() <= kMaxSinkTemplateBytes) {
    SinkCheck(index, spec, version, source, on_sink).run();
  }
  if (rule == nullptr) {
    if (auto fault = remaining_fault(spec, version, refusal.has_value(), sink_reported)) {
      Finding finding = finding_of("invalid_rule", *fault);
      const bool is_about_keys = version.parser.is_strict || !spec.source_table || !spec.sink_table;
      if (is_about_keys && !spec.unknown_keys.empty()) {
        blame_unknown_key(spec, index, spec.unknown_keys.front(), finding);
      }
      report(finding);
    }
  }
  check_unknown_keys(spec, index, version, report);
}

}  // namespace

void check_route_rules(const RuleSet& rules, const Report& report) {
  for (std::size_t index = 0; index < rules.document().rules.size(); ++index) {
    poll_interrupt();
    check_rule(rules, index, [&](Finding finding) {
      finding.rule = index;
      report(finding);
    });
  }
}

}  // namespace route_router::checks

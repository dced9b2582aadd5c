#include "audit/checks/proof_leak.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "audit/checks/places.h"
#include "audit/checks/proof_unproven.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/automaton/anchoring.h"
#include "flink/automaton/leak_dfa.h"
#include "flink/automaton/search.h"

namespace route_router::checks {
namespace {

using automaton::Search;
using routing::Rule;
using routing::RuleSpec;

using Sink = std::optional<std::string>;  // nothing where routing the table fails

const Version& leaking_version() {
  static const Version& version = find_version("3.6");
  return version;
}

const Version& mended_version() {
  static const Version& version = find_version("3.7");
  return version;
}

// 3.7's expansion with 3.6's letter case: what tells a leak from a difference of case.
Version mended_but_for_case() {
  Version version = mended_version();
  version.ignores_case = leaking_version().ignores_case;
  return version;
}

// Where all matches have one length, a search finds the whole id and nothing else.
bool has_one_length(const regex::Pattern& pattern) {
  regex::Length length = pattern.facts().length;
  return length.min == length.max;
}

// Both expansions start with the template's, so then both fail.
bool always_fails(const routing::SinkTemplate& sink) {
  std::string text;
  for (const routing::SinkTemplate::Segment& segment : sink.segments()) text += segment.text;
  while (text.ends_with('.')) text.pop_back();
  return sink.fault() != nullptr || std::count(text.begin(), text.end(), '.') > 2;
}

// Throws Error if the rule does not match, or the engine cannot say.
Sink sink_of(const Rule& rule, const std::string& text) {
  routing::TableId id(text);
  routing::Scratch scratch;
  if (!rule.matches(id, scratch)) throw Error(ErrorKind::kInvalidValue, "no match");
  try {
    return std::string(rule.sink_for(id, scratch));
  } catch (const Error& error) {
    if (contains(error.message, "sink id")) return std::nullopt;
    throw;
  }
}

// Routes ids through the real rule on both versions.
class Replay {
 public:
  Replay(const RuleSpec& spec, const Rule& leaking) : spec_(spec), leaking_(leaking) {}

  bool leaks(const std::string& id) {
    try {
      if (!mended_) mended_.emplace(spec_, mended_version());
      if (!same_case_) same_case_.emplace(spec_, mended_but_for_case());
      leaked = sink_of(leaking_, id);
      intended = sink_of(*mended_, id);
      return leaked != intended && leaked != sink_of(*same_case_, id);
    } catch (const Error& error) {
      if (error.kind == ErrorKind::kLimit) throw automaton::OutOfBudget();
      return false;
    }
  }

  Sink leaked;
  Sink intended;

 private:
  const RuleSpec& spec_;
  const Rule& leaking_;
  std::optional<Rule> mended_;
  std::optional<Rule> same_case_;
};

bool routes_alike(const RuleSpec& spec, const std::string& id, const Sink& intended) {
  try {
    return sink_of(Rule(spec, leaking_version()), id) == intended &&
           sink_of(Rule(spec, mended_version()), id) == intended;
  } catch (const Error&) {
    return false;
  }
}

void suggest_pattern(RuleSpec spec, const std::string& id, const Sink& intended, Finding& finding) {
  spec.source_table = automaton::anchored_pattern(spec.source_table.value_or(""));
  if (!spec.source_table || !routes_alike(spec, id, intended)) {
    finding.hint = R"(Start each alternative of source-table with "^" and end it with "\z".)";
    return;
  }
  const std::string& pattern = *spec.source_table;
  finding.hint = (shorten(pattern) == pattern ? "Write " + quote(pattern)
                                              : "Use the source-table in details") +
                 ", which routes on 3.6 and 3.7 as this rule does on 3.7.";
  suggest_value(finding, finding.place, pattern);
}

Finding leak_finding(const std::string& id, const Replay& replay, const Version& version) {
  auto fate = [](const Sink& sink) { return sink ? "goes to " + quote(*sink) : "fails"; };
  auto value = [](const Sink& sink) { return sink ? Value::string(*sink) : Value(); };
  bool in_force = version.expansion == routing::Expansion::kReplaceAll;
  Finding finding{.severity = in_force ? Severity::kWarning : Severity::kInfo,
                  .code = "suffix_leak",
                  .table_id = id,
                  .sink_table = replay.leaked,
                  .message = fmt::format("{} on 3.6: table {} {} there, but {} on 3.7",
                                         in_force ? "the rule leaks" : "the rule would leak",
                                         quote(id), fate(replay.leaked), fate(replay.intended))};
  finding.details.add("sink_3_6", value(replay.leaked)).add("sink_3_7", value(replay.intended));
  return finding;
}

}  // namespace

std::vector<std::uint32_t> leaking_tables(const inventory::RoutedTables& routed, std::size_t rule,
                                          std::span<const std::uint32_t> tables) {
  RuleSpec spec;
  spec.source_table = routed.rules.document().rules[rule].source_table;
  spec.sink_table = routed.rules.document().rules[rule].sink_table;
  const Rule on_3_6(spec, leaking_version());
  Replay replay(spec, on_3_6);
  std::vector<std::uint32_t> leaking;
  for (const std::uint32_t table : tables) {
    poll_interrupt();
    try {
      if (replay.leaks(std::string(routed.emitted(table)))) leaking.push_back(table);
    } catch (const automaton::OutOfBudget&) {
      leaking.push_back(table);
    }
  }
  return leaking;
}

void prove_leak(const routing::Router& router, std::size_t rule, automaton::Budget& budget,
                std::vector<Finding>& findings) {
  const RuleSpec& typed = router.specs()[rule];
  const regex::Pattern* compiled = router.rule(rule)->source().whole();
  if (typed.replace_symbol || (compiled != nullptr && has_one_length(*compiled))) return;

  RuleSpec spec;
  spec.source_table = typed.source_table;
  spec.sink_table = typed.sink_table;
  std::optional<Rule> leaking;
  try {
    leaking.emplace(spec, leaking_version());
  } catch (const Error& error) {
    // What 3.6 refuses cannot leak there.
    if (error.kind == ErrorKind::kLimit) throw automaton::OutOfBudget();
    if (error.kind == ErrorKind::kUnsupported) {
      findings.push_back(unproven(Question::kLeak, rule, "a construct that is not reproduced"));
    }
    return;
  }
  const regex::Pattern& pattern = *leaking->source().whole();
  if (has_one_length(pattern) || always_fails(leaking->sink())) return;
  regex::Tree tree = pattern.tree();
  if (automaton::is_anchored(tree.root)) return;

  automaton::LeakDfa suspects(tree, leaking->sink(), budget);
  Replay replay(spec, *leaking);
  Search search = find_id(suspects, routing::Dialect::kWholeId, budget,
                          [&](const std::string& id) { return replay.leaks(id); });
  if (search.outcome == Search::Outcome::kNone) return;
  if (search.outcome == Search::Outcome::kUnconfirmed) {
    std::string_view reason = suspects.relaxed();
    findings.push_back(unproven(Question::kLeak, rule, reason.empty() ? kNoWitness : reason));
    return;
  }
  Finding& finding = findings.emplace_back(leak_finding(search.id, replay, router.version()));
  finding.rule = rule;
  finding.place = pattern_place(rule);
  suggest_pattern(spec, search.id, replay.intended, finding);
}

}  // namespace route_router::checks

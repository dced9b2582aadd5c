// The findings that are proved with automata for every valid table id, and `unproven` where a
// question could not be decided. docs/flink-cdc.md has the method.
#include <fmt/format.h>

#include <memory>
#include <unordered_map>

#include "audit/checks/support.h"
#include "flink/automaton/leak.h"
#include "flink/automaton/outline.h"
#include "flink/automaton/search.h"
#include "flink/routing/router.h"
#include "regex/automaton/nfa.h"

namespace route_router::checks {
namespace {

using automaton::Budget;
using automaton::Search;
using enum Search::Outcome;
using routing::Rule;
using routing::RuleSpec;

struct Question {
  const char* code;
  const char* doubt;  // follows "whether"; {} is the other rule
  const char* hint;
};
constexpr Question kLeak = {"suffix_leak", "the rule leaks on 3.6",
                            "Compare 3.6 and 3.7 on your tables with route_diff."};
constexpr Question kOverlap = {"overlap", "the rule overlaps {}",
                               "route_audit shows which of your tables match several rules."};
constexpr Question kShadowed = {"shadowed", "earlier rules leave this one any table",
                                "route_audit shows whether the rule routes any of your tables."};

constexpr std::string_view kOverBudget = "budget";

// `reason` is kOverBudget, a construct that the automata relax, as in "a lookaround", or empty.
Finding unproven(const Question& question, std::size_t rule, std::string_view reason,
                 std::optional<std::size_t> other_rule = {}) {
  const std::string other =
      other_rule ? fmt::format("rule {}", *other_rule + 1) : "an earlier rule";
  Finding finding{.severity = Severity::kInfo,
                  .code = "unproven",
                  .rule = rule,
                  .message = "could not decide whether " + replace_all(question.doubt, "{}", other),
                  .hint = question.hint,
                  .place = pattern_place(rule)};
  if (reason == kOverBudget) {
    finding.message += ": the proof exceeds its budget of steps";
  } else if (reason.empty()) {
    finding.message += ": there is no proof against it, and no example was found";
    reason = "no witness";
  } else {
    finding.message += ", because of " + std::string(reason);
    if (reason.starts_with('a')) reason.remove_prefix(reason.find(' ') + 1);
  }
  finding.with("question", question.code).with("reason", reason);
  return other_rule ? finding.with("other_rule", *other_rule + 1) : finding;
}

using Sink = std::optional<std::string>;  // nothing where routing the table fails

const Version& leaking_version() { return find_version("3.6"); }
const Version& fixed_version() { return find_version("3.7"); }

// All of a rule that a leak depends on.
RuleSpec patterns_of(const RuleSpec& typed) {
  RuleSpec spec;
  spec.source_table = typed.source_table;
  spec.sink_table = typed.sink_table;
  return spec;
}

// 3.7's expansion with 3.6's letter case: what tells a leak from a difference of case.
Version fixed_but_for_case() {
  Version version = fixed_version();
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
  TableId id(text);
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
      if (!fixed_) fixed_.emplace(spec_, fixed_version());
      if (!same_case_) same_case_.emplace(spec_, fixed_but_for_case());
      leaked = sink_of(leaking_, id);
      intended = sink_of(*fixed_, id);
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
  std::optional<Rule> fixed_;
  std::optional<Rule> same_case_;
};

void suggest_pattern(RuleSpec spec, const std::string& id, const Sink& intended, Finding& finding) {
  spec.source_table = automaton::anchored_pattern(spec.source_table.value_or(""));
  const auto routes_alike = [&] {
    return sink_of(Rule(spec, leaking_version()), id) == intended &&
           sink_of(Rule(spec, fixed_version()), id) == intended;
  };
  if (!spec.source_table || !answer_or(false, routes_alike)) {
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
  bool in_force = version.expansion == routing::Expansion::kReplaceAll;
  Finding finding{.severity = in_force ? Severity::kWarning : Severity::kInfo,
                  .code = "suffix_leak",
                  .table_id = id,
                  .sink_table = replay.leaked,
                  .message = fmt::format("{} on 3.6: table {} {} there, but {} on 3.7",
                                         in_force ? "the rule leaks" : "the rule would leak",
                                         quote(id), fate(replay.leaked), fate(replay.intended))};
  return finding.with("sink_3_6", replay.leaked).with("sink_3_7", replay.intended);
}

// Whether the rule gives some table different sinks on 3.6 and 3.7, letter case aside. Throws
// OutOfBudget.
void prove_leak(const routing::Router& router, std::size_t rule, Budget& budget,
                const Report& report) {
  const RuleSpec& typed = router.specs()[rule];
  const regex::Pattern* compiled = router.rule(rule)->source().whole();
  if (typed.replace_symbol || (compiled != nullptr && has_one_length(*compiled))) return;

  const RuleSpec spec = patterns_of(typed);
  std::optional<Rule> leaking;
  try {
    leaking.emplace(spec, leaking_version());
  } catch (const Error& error) {
    // What 3.6 refuses cannot leak there.
    if (error.kind == ErrorKind::kLimit) throw automaton::OutOfBudget();
    if (error.kind == ErrorKind::kUnsupported) {
      report(unproven(kLeak, rule, "a construct that is not reproduced"));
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
  if (search.outcome == kNone) return;
  if (search.outcome == kUnconfirmed) return report(unproven(kLeak, rule, suspects.relaxed()));
  Finding finding = leak_finding(search.id, replay, router.version());
  finding.rule = rule;
  finding.place = pattern_place(rule);
  suggest_pattern(spec, search.id, replay.intended, finding);
  report(finding);
}

constexpr std::size_t kOverlapsPerRule = 5;
// After this many rows in all, a rule gets just one.
constexpr std::size_t kManyOverlaps = 10000;
constexpr std::size_t kFirstCandidates = 16;
constexpr std::size_t kRulesNamed = 5;
constexpr std::size_t kStepsPerLanguage = 100;
constexpr std::size_t kStepsPerMatch = 20;

// Compares each rule with those before it: which of them it overlaps, and whether they shadow it.
class OverlapProver {
 public:
  OverlapProver(const routing::Router& router, routing::Mode mode, const Report& report)
      : router_(router), mode_(mode), report_(report), index_(outliner_) {}

  // Moves on to a later rule, which is not a refused one.
  void turn_to(std::uint32_t rule) {
    index_.add(outlines_, rule_);
    rule_ = rule;
    outlines_ = outliner_.of_pattern(router_.rule(rule)->source());
    overlapped_.clear();
    shared_id_.clear();
  }

  // This and prove_shadowed() report on that rule, and throw OutOfBudget.
  void prove_overlaps(Budget& budget) {
    // They are held back, since the last one says whether there are more.
    std::vector<Finding> found;
    try {
      find_overlaps(found, budget);
    } catch (const automaton::OutOfBudget&) {
      std::ranges::for_each(found, report_);
      throw;
    }
    std::ranges::for_each(found, report_);
  }

  // Most rules are left an id by the few that they are known to overlap, so the cover starts with
  // those and grows only while the ids found belong to other earlier rules.
  void prove_shadowed(Budget& budget) {
    Rules takers = overlapped_;
    for (std::size_t limit = kFirstCandidates;; limit *= 4) {
      Rules exact;
      std::string_view reason;
      for (std::uint32_t other : takers) {
        if (router_.specs()[other].source_table == router_.specs()[rule_].source_table)
          return report_shadowed({other}, budget);
        std::string_view relaxed = language(other, budget).relaxed();
        if (relaxed.empty()) exact.insert(other);
        if (reason.empty()) reason = relaxed;
      }
      const std::size_t known = takers.size();
      // A relaxed automaton covers too much to prove anything, but what it leaves is surely left.
      Search search = find_own_id(Rules(takers), takers, budget);
      if (search.outcome != kFound && exact.size() < known) {
        search = find_own_id(exact, takers, budget);
      }
      if (search.outcome == kNone) return report_shadowed(exact, budget);
      if (search.outcome == kUnconfirmed) {
        if (reason.empty()) reason = language(rule_, budget).relaxed();
        return report_(unproven(kShadowed, rule_, reason));
      }
      if (takers.size() == known) return;
      takers.merge(index_.find(outlines_, std::min(limit, router_.specs().size()), budget));
    }
  }

  // Frees the automata that are kept from rule to rule.
  void forget_automata() { languages_.clear(); }

 private:
  using Rules = std::set<std::uint32_t>;

  automaton::Language& language(std::uint32_t rule, Budget& budget) {
    std::unique_ptr<automaton::Language>& language = languages_[rule];
    if (language == nullptr) {
      budget.spend(kStepsPerLanguage);
      language = std::make_unique<automaton::Language>(router_.rule(rule)->source(), budget);
    }
    return *language;
  }

  // Through the real rule. A match that the engine cannot answer leaves the question open.
  bool matches(std::uint32_t rule, const std::string& id) const {
    try {
      return router_.rule(rule)->source().matches(TableId(id));
    } catch (const Error&) {
      throw automaton::OutOfBudget();
    }
  }

  Search find_shared_id(std::uint32_t other, Budget& budget) {
    budget.spend(kStepsPerMatch);
    if (!shared_id_.empty() && matches(other, shared_id_)) return {kFound, shared_id_};
    automaton::Product both({&language(rule_, budget), &language(other, budget)}, {}, budget);
    return find_id(both, router_.version().dialect, budget,
                   [&](const std::string& id) { return matches(rule_, id) && matches(other, id); });
  }

  // Part by part, unrelated rules often share an id of one part. Those come last, so that they do
  // not crowd out the overlaps that matter.
  void find_overlaps(std::vector<Finding>& found, Budget& budget) {
    const std::size_t cap = overlap_rows_ < kManyOverlaps ? kOverlapsPerRule : 1;
    Rules compared;
    for (bool one_part : {false, true}) {
      std::vector<automaton::Outline> outlines = outlines_;
      std::erase_if(outlines, [&](const automaton::Outline& outline) {
        return (outline.find('.') == outline.npos) != one_part;
      });
      for (std::size_t limit = kFirstCandidates;; limit *= 4) {
        Rules candidates = index_.find(outlines, limit, budget);
        for (std::uint32_t other : candidates) {
          if (!compared.insert(other).second) continue;
          Search search = find_shared_id(other, budget);
          if (search.outcome == kNone) continue;
          if (overlapped_.size() == cap) {
            found.back().message += "; further overlaps of this rule are not listed";
            found.back().details.add("capped", Value::boolean(true));
            return;
          }
          found.push_back(search.outcome == kFound ? overlap(other, search.id)
                                                   : undecided_overlap(other, budget));
          ++overlap_rows_;
          overlapped_.insert(other);
          if (one_part || contains(search.id, ".")) shared_id_ = search.id;
        }
        if (candidates.size() < limit) break;
      }
    }
  }

  Finding undecided_overlap(std::uint32_t other, Budget& budget) {
    std::string_view reason = language(rule_, budget).relaxed();
    if (reason.empty()) reason = language(other, budget).relaxed();
    return unproven(kOverlap, rule_, reason, other);
  }

  Finding overlap(std::uint32_t other, const std::string& id) const {
    Finding finding{.severity = Severity::kInfo,
                    .code = "overlap",
                    .rule = rule_,
                    .table_id = id,
                    .message = fmt::format("table {} would match both this rule and rule {}",
                                           quote(id), other + 1),
                    .place = pattern_place(rule_)};
    finding.hint = mode_ == routing::Mode::kFirstMatch
                       ? "Only the first rule that matches applies. If this one should, move it up."
                       : "Both rules apply. If only one should, narrow a pattern.";
    if (router_.version().dialect == routing::Dialect::kParts && !contains(id, ".")) {
      finding.hint +=
          " This version matches an id of one part against a pattern's last part alone.";
    }
    return finding.with("other_rule", other + 1);
  }

  std::optional<std::uint32_t> earlier_match(const std::string& id, Budget& budget) {
    std::vector<automaton::Outline> outlines = outliner_.of_id(id);
    for (std::size_t limit = kFirstCandidates;; limit *= 4) {
      Rules candidates = index_.find(outlines, limit, budget);
      for (std::uint32_t other : candidates) {
        budget.spend(kStepsPerMatch);
        if (matches(other, id)) return other;
      }
      if (candidates.size() < limit) return std::nullopt;
    }
  }

  // Looks outside `cover` for an id that the rule gets. The search also ends, as if it had found
  // one, at an id that goes to an earlier rule not yet in `takers`, which it adds.
  Search find_own_id(const Rules& cover, Rules& takers, Budget& budget) {
    std::vector<automaton::Dfa*> excluded;
    for (std::uint32_t other : cover) excluded.push_back(&language(other, budget));
    automaton::Product rest({&language(rule_, budget)}, excluded, budget);
    return find_id(rest, router_.version().dialect, budget, [&](const std::string& id) {
      if (!matches(rule_, id)) return false;
      std::optional<std::uint32_t> taker = earlier_match(id, budget);
      return !taker || takers.insert(*taker).second;
    });
  }

  void report_shadowed(const Rules& cover, Budget& budget) {
    Finding finding{.severity = Severity::kWarning,
                    .code = "shadowed",
                    .rule = rule_,
                    .place = pattern_place(rule_)};
    Search own = find_id(language(rule_, budget), router_.version().dialect, budget,
                         [&](const std::string& id) { return matches(rule_, id); });
    if (own.outcome == kNone) {
      finding.message = "the rule never applies: it matches no valid table id";
      finding.hint = "An id has one to three parts, and no dot at either end.";
      return report_(finding);
    }
    if (own.outcome == kFound) finding.table_id = own.id;
    // Name only rules that share an id with this one.
    std::vector<std::uint32_t> numbers;
    bool more = false;
    for (std::uint32_t other : cover) {
      if (!overlapped_.contains(other) && find_shared_id(other, budget).outcome == kNone) continue;
      more = numbers.size() == kRulesNamed;
      if (more) break;
      numbers.push_back(other + 1);
    }
    const std::string earlier =
        numbers.size() == 1 ? fmt::format("rule {} comes first and matches", numbers.front())
                            : fmt::format("rules {}{} come first and together match",
                                          fmt::join(numbers, ", "), more ? " and others" : "");
    finding.message = fmt::format("the rule never applies: {} every table that it does", earlier);
    finding.hint = "Remove the rule, or move it up if it is meant as an exception.";
    report_(finding.with("other_rules", numbers));
  }

  const routing::Router& router_;
  routing::Mode mode_;
  const Report& report_;
  automaton::Outliner outliner_;
  automaton::OutlineIndex index_;  // of the earlier rules
  std::unordered_map<std::uint32_t, std::unique_ptr<automaton::Language>> languages_;
  std::size_t overlap_rows_ = 0;

  std::uint32_t rule_ = 0;
  std::vector<automaton::Outline> outlines_;
  Rules overlapped_;
  std::string shared_id_;  // the last one found
};

// Each rule pays into an account for each question, and may draw more than it paid while the
// account lasts. So a few hard rules are decided, and many cannot take more than linear time.
constexpr std::size_t kOpeningSteps = 30'000'000;
constexpr std::size_t kStepsPerRule = 10'000;
constexpr std::size_t kStepsPerByte = 200;
constexpr std::size_t kMaxDraw = 10'000'000;

// Automata are kept for the next rules until about this many steps have gone into them.
constexpr std::size_t kStepsKept = 1'000'000;

class StepAccount {
 public:
  StepAccount(const Question& question, const Report& report)
      : question_(question), report_(report) {}

  // Returns the steps spent.
  template <typename Prove>
  std::size_t ask(std::size_t rule, std::size_t pattern_bytes, const Prove& prove) {
    balance_ += kStepsPerRule + kStepsPerByte * pattern_bytes;
    const std::size_t drawn = std::min(balance_, kMaxDraw);
    Budget budget(drawn);
    try {
      prove(budget);
    } catch (const automaton::OutOfBudget&) {
      budget = Budget(0);
      report_(unproven(question_, rule, kOverBudget));
    }
    balance_ -= drawn - budget.left();
    return drawn - budget.left();
  }

 private:
  Question question_;
  const Report& report_;
  std::size_t balance_ = kOpeningSteps;
};

}  // namespace

void prove_rules(const routing::Router& router, routing::Mode mode, const Report& report) {
  StepAccount leaks(kLeak, report);
  StepAccount overlaps(kOverlap, report);
  StepAccount shadows(kShadowed, report);
  OverlapProver prover(router, mode, report);
  std::size_t kept = 0;
  std::size_t costliest = 0;
  for (std::uint32_t rule = 0; rule < router.specs().size(); ++rule) {
    poll_interrupt();
    const std::optional<std::string>& pattern = router.specs()[rule].source_table;
    if (router.rule(rule) == nullptr || !pattern) continue;
    const std::size_t bytes = pattern->size();
    leaks.ask(rule, bytes, [&](Budget& budget) { prove_leak(router, rule, budget, report); });
    prover.turn_to(rule);
    std::size_t spent =
        overlaps.ask(rule, bytes, [&](Budget& budget) { prover.prove_overlaps(budget); });
    if (mode == routing::Mode::kFirstMatch) {
      spent += shadows.ask(rule, bytes, [&](Budget& budget) { prover.prove_shadowed(budget); });
    }
    // The automaton of a long list must not be built anew for each rule that overlaps it.
    costliest = std::max(costliest, spent);
    kept += spent;
    if (kept > kStepsKept + std::min(4 * costliest, kMaxDraw)) {
      prover.forget_automata();
      kept = 0;
    }
  }
}

std::vector<std::uint32_t> leaking_tables(const RoutedTables& routed, std::size_t rule,
                                          TableNumbers tables) {
  const RuleSpec spec = patterns_of(routed.rules.document().rules[rule]);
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

}  // namespace route_router::checks

#include "audit/checks/proof_overlap.h"

#include <algorithm>
#include <utility>

#include "audit/checks/places.h"
#include "audit/checks/proof_unproven.h"
#include "base/text.h"

namespace route_router::checks {
namespace {

using automaton::Budget;
using automaton::Search;
using enum Search::Outcome;

constexpr std::size_t kOverlapsPerRule = 5;
// After this many rows in all, a rule gets just one.
constexpr std::size_t kManyOverlaps = 10000;
constexpr std::size_t kFirstCandidates = 16;
constexpr std::size_t kRulesNamed = 5;
constexpr std::size_t kStepsPerLanguage = 100;
constexpr std::size_t kStepsPerMatch = 20;

}  // namespace

void OverlapProver::turn_to(std::uint32_t rule) {
  index_.add(outlines_, rule_);
  rule_ = rule;
  outlines_ = outliner_.of_pattern(router_.rule(rule)->source());
  overlapped_.clear();
  shared_id_.clear();
}

automaton::Language& OverlapProver::language(std::uint32_t rule, Budget& budget) {
  std::unique_ptr<automaton::Language>& language = languages_[rule];
  if (language == nullptr) {
    budget.spend(kStepsPerLanguage);
    language = std::make_unique<automaton::Language>(router_.rule(rule)->source(), budget);
  }
  return *language;
}

// Through the real rule. A match that the engine cannot answer leaves the question open.
bool OverlapProver::matches(std::uint32_t rule, const std::string& id) const {
  try {
    return router_.rule(rule)->source().matches(routing::TableId(id));
  } catch (const Error&) {
    throw automaton::OutOfBudget();
  }
}

bool OverlapProver::is_repeat_of(std::uint32_t other) const {
  return router_.specs()[other].source_table == router_.specs()[rule_].source_table;
}

Search OverlapProver::find_shared_id(std::uint32_t other, Budget& budget) {
  budget.spend(kStepsPerMatch);
  if (!shared_id_.empty() && matches(other, shared_id_)) return {kFound, shared_id_};
  automaton::Product both({&language(rule_, budget), &language(other, budget)}, {}, budget);
  return find_id(both, router_.version().dialect, budget,
                 [&](const std::string& id) { return matches(rule_, id) && matches(other, id); });
}

// Part by part, unrelated rules often share an id of one part. Those come last, so that they do not
// crowd out the overlaps that matter.
void OverlapProver::prove_overlaps(Budget& budget) {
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
          findings_.back().message += "; further overlaps of this rule are not listed";
          findings_.back().details.add("capped", Value::boolean(true));
          return;
        }
        findings_.push_back(search.outcome == kFound ? overlap(other, search.id)
                                                     : undecided_overlap(other, budget));
        ++overlap_rows_;
        overlapped_.insert(other);
        if (one_part || contains(search.id, ".")) shared_id_ = search.id;
      }
      if (candidates.size() < limit) break;
    }
  }
}

Finding OverlapProver::undecided_overlap(std::uint32_t other, Budget& budget) {
  std::string_view reason = language(rule_, budget).relaxed();
  if (reason.empty()) reason = language(other, budget).relaxed();
  return unproven(Question::kOverlap, rule_, reason.empty() ? kNoWitness : reason, other);
}

Finding OverlapProver::overlap(std::uint32_t other, const std::string& id) const {
  std::string name = "rule " + std::to_string(other + 1);
  Finding finding{
      .severity = Severity::kInfo,
      .code = "overlap",
      .rule = rule_,
      .table_id = id,
      .message = fmt::format("table {} would match both this rule and {}", quote(id), name),
      .place = pattern_place(rule_)};
  finding.hint = mode_ == routing::Mode::kFirstMatch
                     ? "Only the first rule that matches applies. If this one should, move it up."
                     : "Both rules apply. If only one should, narrow a pattern.";
  if (router_.version().dialect == routing::Dialect::kParts && !contains(id, ".")) {
    finding.hint += " This version matches an id of one part against a pattern's last part alone.";
  }
  finding.details.add("other_rule", Value::number(other + 1));
  return finding;
}

std::optional<std::uint32_t> OverlapProver::earlier_match(const std::string& id, Budget& budget) {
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

// Looks outside `cover` for an id that the rule gets. The search also ends, as if it had found one,
// at an id that goes to an earlier rule not yet in `takers`, which it adds.
Search OverlapProver::find_own_id(const Rules& cover, Rules& takers, Budget& budget) {
  std::vector<automaton::Dfa*> excluded;
  for (std::uint32_t other : cover) excluded.push_back(&language(other, budget));
  automaton::Product rest({&language(rule_, budget)}, excluded, budget);
  return find_id(rest, router_.version().dialect, budget, [&](const std::string& id) {
    if (!matches(rule_, id)) return false;
    std::optional<std::uint32_t> taker = earlier_match(id, budget);
    return !taker || takers.insert(*taker).second;
  });
}

// Most rules are left an id by the few that they are known to overlap, so the cover starts with
// those and grows only while the ids found belong to other earlier rules.
void OverlapProver::prove_shadowed(Budget& budget) {
  Rules takers = overlapped_;
  for (std::size_t limit = kFirstCandidates;; limit *= 4) {
    Rules exact;
    std::string_view reason;
    for (std::uint32_t other : takers) {
      if (is_repeat_of(other)) return report_shadowed({other}, budget);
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
      findings_.push_back(
          unproven(Question::kShadowed, rule_, reason.empty() ? kNoWitness : reason));
      return;
    }
    if (takers.size() == known) return;
    takers.merge(index_.find(outlines_, std::min(limit, router_.specs().size()), budget));
  }
}

void OverlapProver::report_shadowed(const Rules& cover, Budget& budget) {
  Finding finding{.severity = Severity::kWarning,
                  .code = "shadowed",
                  .rule = rule_,
                  .place = pattern_place(rule_)};
  Search own = find_id(language(rule_, budget), router_.version().dialect, budget,
                       [&](const std::string& id) { return matches(rule_, id); });
  if (own.outcome == kNone) {
    finding.message = "the rule never applies: it matches no valid table id";
    finding.hint = "An id has one to three parts, and no dot at either end.";
    findings_.push_back(std::move(finding));
    return;
  }
  if (own.outcome == kFound) finding.table_id = own.id;
  // Name only rules that share an id with this one.
  std::vector<std::string> names;
  Value numbers = Value::array();
  bool more = false;
  for (std::uint32_t other : cover) {
    if (!overlapped_.contains(other) && find_shared_id(other, budget).outcome == kNone) continue;
    more = names.size() == kRulesNamed;
    if (more) break;
    names.push_back(std::to_string(other + 1));
    numbers.items.push_back(Value::number(other + 1));
  }
  std::string earlier = names.size() == 1
                            ? fmt::format("rule {} comes first and matches", names.front())
                            : fmt::format("rules {}{} come first and together match",
                                          join(names, ", "), more ? " and others" : "");
  finding.message = fmt::format("the rule never applies: {} every table that it does", earlier);
  finding.hint = "Remove the rule, or move it up if it is meant as an exception.";
  finding.details.add("other_rules", std::move(numbers));
  findings_.push_back(std::move(finding));
}

}  // namespace route_router::checks

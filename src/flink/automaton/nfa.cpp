#include "flink/automaton/nfa.h"

#include <algorithm>

namespace route_router::automaton {
namespace {

// The bits of a context, after Nfa::kAtStart.
constexpr Nfa::Context kAfterReturn = 2;
constexpr Nfa::Context kAfterFirstSet = 4;  // and so on, for each of the anchors' sets

constexpr Letter kAnyLetter = kEndOfText + 1;  // before which every anchor is taken to hold
constexpr int kMaxEmptyRounds = 31;

}  // namespace

Nfa::Context Nfa::context_after(Letter letter) const {
  if (!has_anchor_) return 0;
  if (by_parts_ && letter == '.') return kAtStart;
  Context context = char_of(letter) == '\r' ? kAfterReturn : 0;
  for (std::size_t n = 0; n < anchor_sets_.size(); ++n) {
    if (sets_[anchor_sets_[n]].contains(letter)) context |= kAfterFirstSet << n;
  }
  return context;
}

bool Nfa::holds(const Step& step, Context context, Letter next) const {
  using enum regex::Anchor;
  if (next == kAnyLetter) return true;
  bool at_start = (context & kAtStart) != 0;
  bool at_end = next == kEndOfText || (by_parts_ && next == '.');
  if (step.anchor == kTextStart) return at_start;
  if (step.anchor == kTextEnd) return at_end;

  const regex::CharSet& set = sets_[anchor_sets_[step.set]];
  bool after_set = (context & (kAfterFirstSet << step.set)) != 0;
  bool before_set = !at_end && set.contains(next);
  bool inside_break = (context & kAfterReturn) != 0 && char_of(next) == '\n' && set.contains('\r');
  switch (step.anchor) {
    case kFinalLineEnd:
      return at_end || (next >= kFinalBreak && before_set && !inside_break);
    case kLineEnd:
      return at_end || (before_set && !inside_break);
    case kLineStart:
      return !at_end && (at_start || (after_set && !inside_break));
    default:
      return (after_set != before_set) == (step.anchor == kWordBoundary);
  }
}

std::span<const Nfa::Place> Nfa::follow(Place from, Context context, Letter next, Budget& budget) {
  reached_.clear();
  stack_.clear();
  stack_.emplace_back(from, 0);
  while (!stack_.empty()) {
    budget.spend();
    auto [place, depth] = stack_.back();
    stack_.pop_back();
    const Step& step = steps_[place];
    if (step.op == Op::kStop || step.op == Op::kRead) depth = 0;
    Visit& visit = visits_[place];
    if (visit.round != round_) visit = {round_, 0};
    if ((visit.depths >> depth & 1) != 0) continue;
    visit.depths |= 1U << depth;
    switch (step.op) {
      case Op::kStop:
      case Op::kRead:
        reached_.push_back(place);
        break;
      case Op::kChoose:
        stack_.emplace_back(step.other, depth);
        stack_.emplace_back(step.next, depth);
        break;
      case Op::kAnchor:
        if (holds(step, context, next)) stack_.emplace_back(step.next, depth);
        break;
      case Op::kBeginRound:
        if (depth == kMaxEmptyRounds) throw OutOfBudget();
        stack_.emplace_back(step.next, depth + 1);
        break;
      case Op::kEndRound:
        stack_.emplace_back(depth > 0 ? step.other : step.next, std::max(depth - 1, 0));
        break;
    }
  }
  return reached_;
}

std::vector<regex::Range> Nfa::alphabet(std::span<const Place> threads, Letters letters,
                                        Budget& budget) {
  // A letter at which something changes, and by how much the number of sets that read it does.
  std::vector<std::pair<Letter, int>> cuts;
  cuts.reserve(32);
  auto cut_at = [&](std::uint32_t set, int weight) {
    budget.spend(sets_[set].ranges().size());
    for (const regex::Range& range : sets_[set].ranges()) {
      cuts.emplace_back(range.first, weight);
      cuts.emplace_back(range.last + 1, -weight);
    }
  };
  std::vector<std::uint32_t> sets;
  begin_round();
  for (Place thread : threads) {
    for (Place place : follow(thread, 0, kAnyLetter, budget)) {
      if (place != kMatch) sets.push_back(steps_[place].set);
    }
  }
  std::sort(sets.begin(), sets.end());
  sets.erase(std::unique(sets.begin(), sets.end()), sets.end());
  for (std::uint32_t set : sets) cut_at(set, 1);
  if (letters == Letters::kAll) cuts.insert(cuts.end(), {{0, 1}, {kEndOfText, -1}});
  for (std::uint32_t set : anchor_sets_) cut_at(set, 0);
  if (has_anchor_) {
    for (Letter letter : {U'\n', U'\v', U'\r', U'\x0E', U'.', U'/'}) cuts.emplace_back(letter, 0);
    for (Letter letter = kFinalBreak; letter < kEndOfText; ++letter) cuts.emplace_back(letter, 0);
  }
  std::sort(cuts.begin(), cuts.end());

  std::vector<regex::Range> ranges;
  ranges.reserve(cuts.size());
  int readers = 0;
  for (std::size_t n = 0; n + 1 < cuts.size(); ++n) {
    readers += cuts[n].second;
    if (readers > 0 && cuts[n].first < cuts[n + 1].first) {
      ranges.push_back({cuts[n].first, cuts[n + 1].first - 1});
    }
  }
  return ranges;
}

}  // namespace route_router::automaton

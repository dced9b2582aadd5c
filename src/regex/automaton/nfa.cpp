#include "regex/automaton/nfa.h"

#include <algorithm>
#include <map>
#include <optional>

#include "base/text.h"

namespace route_router::automaton {

using regex::CharSet;
using regex::Kind;
using regex::Node;

// Thompson's construction, from the end of the pattern backwards.
class NfaBuilder {
  using State = Nfa::State;
  using Op = Nfa::Op;

 public:
  NfaBuilder(Nfa& nfa, Budget& budget) : nfa_(nfa), budget_(budget) { add({}); }

  template <typename Whole>
  void whole(const Whole& whole) {
    finish(build(whole, Nfa::kMatch));
  }

  void parts(const std::vector<Nfa::Selector>& selectors) {
    nfa_.by_parts_ = true;
    std::vector<State> entries;
    for (const Nfa::Selector& selector : selectors) add_selector(selector, Nfa::kMatch, entries);
    finish(first_of(entries));
  }

  void members(std::span<const Nfa::Member> members, std::size_t steps_each) {
    nfa_.by_parts_ = !members.empty() && members.front().whole == nullptr;
    const std::uint32_t end_of_text = add_set(CharSet::of(kEndOfText));
    const std::uint32_t anything = add_set(CharSet::all());
    std::vector<State> entries;
    for (const auto& [item, whole, selector] : members) {
      const State end = read(end_of_text, add({.group = static_cast<int>(item)}));
      const std::size_t known = entries.size();
      const Budget outer = std::exchange(budget_, Budget(steps_each));
      try {
        if (whole != nullptr) {
          entries.push_back(build(*whole, end));
        } else {
          add_selector(*selector, end, entries);
        }
        budget_ = outer;
      } catch (const OutOfBudget&) {
        budget_ = outer;
        nfa_.steps_.resize(end + 1);
        entries.resize(known);
        entries.push_back(any_number_of(anything, end));
      }
    }
    finish(first_of(entries));
  }

 private:
  // An id may start at any of a selector's parts, since leading ones are not looked at.
  void add_selector(const Nfa::Selector& selector, State next, std::vector<State>& entries) {
    if (!dot_) dot_ = add_set(CharSet::of('.'));
    for (auto part = selector.rbegin(); part != selector.rend(); ++part) {
      std::vector<State> pieces;
      for (const regex::Pattern& piece : *part) pieces.push_back(build(piece, next));
      entries.push_back(first_of(pieces));
      next = read(*dot_, entries.back());
    }
  }

  std::uint32_t add_set(CharSet letters) {
    nfa_.sets_.push_back(std::move(letters));
    return nfa_.sets_.size() - 1;
  }

  State any_number_of(std::uint32_t set, State next) {
    State loop = choose(0, next);
    State any = read(set, loop);
    nfa_.steps_[loop].next = any;
    return loop;
  }

  void finish(State start) {
    nfa_.start_ = start;
    nfa_.visits_.resize(nfa_.steps_.size());
  }

  State add(Nfa::Step step) {
    budget_.spend(2);
    nfa_.steps_.push_back(step);
    return nfa_.steps_.size() - 1;
  }

  std::uint32_t number_of(const CharSet& chars) {
    budget_.spend(chars.ranges().size());
    auto [entry, is_new] = set_numbers_.try_emplace(chars, nfa_.sets_.size());
    if (!is_new) return entry->second;
    std::vector<regex::Range> letters =
        (nfa_.by_parts_ ? chars & ~CharSet::of('.') : chars).ranges();
    for (Letter letter = kFinalBreak; letter < kEndOfText; ++letter) {
      if (chars.contains(char_of(letter))) letters.push_back({letter, letter});
    }
    nfa_.sets_.emplace_back(std::move(letters));
    return entry->second;
  }

  State read(std::uint32_t set, State next) {
    return add({.op = Op::kRead, .next = next, .set = set, .group = group_});
  }

  State choose(State first, State second) {
    return add({.op = Op::kChoose, .next = first, .other = second});
  }

  State first_of(const std::vector<State>& branches) {
    if (branches.empty()) return read(number_of({}), Nfa::kMatch);
    State entry = branches.back();
    for (std::size_t n = branches.size() - 1; n-- > 0;) entry = choose(branches[n], entry);
    return entry;
  }

  void relax(std::string_view construct) {
    if (nfa_.relaxed_.empty()) nfa_.relaxed_ = construct;
  }

  State build(const regex::Pattern& pattern, State next) {
    budget_.spend(pattern.regex().size());  // for parsing it
    const regex::Tree tree = pattern.tree();
    nfa_.uses_unicode_data_ |= tree.uses_unicode_data;
    return build(tree.root, next);
  }

  State build(const Node& node, State next) {
    budget_.spend();
    switch (node.kind) {
      case Kind::kLiteral:
        return literal(node, next);
      case Kind::kSet:
        return read(number_of(node.set), next);
      case Kind::kSequence:
        for (auto child = node.children.rbegin(); child != node.children.rend(); ++child) {
          next = build(*child, next);
        }
        return next;
      case Kind::kAlternation: {
        std::vector<State> branches;
        branches.reserve(node.children.size());
        for (const Node& child : node.children) branches.push_back(build(child, next));
        return first_of(branches);
      }
      case Kind::kGroup: {
        int outer = std::exchange(group_, node.group != 0 ? node.group : group_);
        State entry = build(node.child(), next);
        group_ = outer;
        return entry;
      }
      case Kind::kRepeat:
        return repeat(node, next);
      case Kind::kAnchor:
        return anchor(node, next);
      case Kind::kLookahead:
      case Kind::kLookbehind:
        relax("a lookaround");
        return next;
      case Kind::kAtomic:
        relax("an atomic group");
        return build(node.child(), next);
      case Kind::kBackref:
        break;
    }
    relax("a backreference");
    return any_number_of(number_of(CharSet::all()), next);
  }

  State literal(const Node& node, State next) {
    std::u32string chars;
    for (std::size_t at = 0; at < node.text.size();) chars += next_char(node.text, at);
    for (auto c = chars.rbegin(); c != chars.rend(); ++c) {
      char32_t other = node.fold && is_ascii_letter(*c) ? *c ^ 32 : *c;
      next = read(number_of({{other, other}, {*c, *c}}), next);
    }
    return next;
  }

  State repeat(const Node& node, State exit) {
    if (node.greed == regex::Greed::kPossessive) relax("a possessive quantifier");
    auto again_or_exit = [&](State again) {
      return node.greed == regex::Greed::kLazy ? choose(exit, again) : choose(again, exit);
    };
    State entry = exit;
    int required = node.min;
    if (node.max == regex::kUnbounded) {
      State end = add({.op = Op::kEndRound, .other = exit});
      entry = add({.op = Op::kBeginRound, .next = build(node.child(), end)});
      State choice = again_or_exit(entry);
      nfa_.steps_[end].next = choice;
      if (required-- == 0) entry = choice;
    } else {
      for (int n = node.min; n < node.max; ++n) entry = again_or_exit(build(node.child(), entry));
    }
    for (; required > 0; --required) entry = build(node.child(), entry);
    return entry;
  }

  State anchor(const Node& node, State next) {
    if (node.anchor == regex::Anchor::kPreviousMatch) {
      relax("\\G");
      return next;
    }
    nfa_.has_anchor_ = true;
    Nfa::Step step{.op = Op::kAnchor, .anchor = node.anchor, .next = next};
    if (node.anchor != regex::Anchor::kTextStart && node.anchor != regex::Anchor::kTextEnd) {
      // Flags give line ends two meanings and words two, so a context has room for them all.
      std::vector<std::uint32_t>& sets = nfa_.anchor_sets_;
      std::uint32_t set = number_of(node.set);
      step.set = std::find(sets.begin(), sets.end(), set) - sets.begin();
      if (step.set == sets.size()) sets.push_back(set);
    }
    return add(step);
  }

  Nfa& nfa_;
  Budget& budget_;
  std::map<CharSet, std::uint32_t> set_numbers_;
  std::optional<std::uint32_t> dot_;  // the set between parts
  int group_ = 0;
};

Nfa::Nfa(const Node& root, Budget& budget) { NfaBuilder(*this, budget).whole(root); }

Nfa::Nfa(const regex::Pattern& pattern, Budget& budget) {
  NfaBuilder(*this, budget).whole(pattern);
}

Nfa::Nfa(const std::vector<Selector>& selectors, Budget& budget) {
  NfaBuilder(*this, budget).parts(selectors);
}

Nfa::Nfa(std::span<const Member> members, std::size_t steps_each) {
  Budget budget(SIZE_MAX);
  NfaBuilder(*this, budget).members(members, steps_each);
  steps_.shrink_to_fit();
}

std::size_t Nfa::bytes() const {
  std::size_t total = steps_.size() * (sizeof(Step) + sizeof(Visit));
  for (const CharSet& set : sets_) total += sizeof set + set.ranges().size() * sizeof(regex::Range);
  return total;
}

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

std::span<const Nfa::State> Nfa::follow(State from, Context context, Letter next, Budget& budget) {
  reached_.clear();
  stack_.clear();
  stack_.emplace_back(from, 0);
  while (!stack_.empty()) {
    budget.spend();
    auto [state, depth] = stack_.back();
    stack_.pop_back();
    const Step& step = steps_[state];
    if (step.op == Op::kStop || step.op == Op::kRead) depth = 0;
    Visit& visit = visits_[state];
    if (visit.round != round_) visit = {round_, 0};
    if ((visit.depths >> depth & 1) != 0) continue;
    visit.depths |= 1U << depth;
    switch (step.op) {
      case Op::kStop:
      case Op::kRead:
        reached_.push_back(state);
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

bool Nfa::step(const Threads& from, Letter letter, Threads& to, Budget& budget) {
  to.assign(1, context_after(letter));
  bool matches = false;
  begin_round();
  for (State thread : std::span(from).subspan(1)) {
    for (State state : follow(thread, from.front(), letter, budget)) {
      matches |= state == kMatch;
      if (reads(state, letter)) to += after(state);
    }
  }
  std::sort(to.begin() + 1, to.end());
  to.erase(std::unique(to.begin() + 1, to.end()), to.end());
  return matches;
}

std::vector<regex::Range> Nfa::alphabet(std::span<const State> threads, Letters letters,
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
  for (State thread : threads) {
    for (State state : follow(thread, 0, kAnyLetter, budget)) {
      if (state != kMatch) sets.push_back(steps_[state].set);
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

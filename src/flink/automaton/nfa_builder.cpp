// Thompson's construction, from the end of the pattern backwards.
#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "base/text.h"
#include "flink/automaton/nfa.h"

namespace route_router::automaton {

using regex::CharSet;
using regex::Kind;
using regex::Node;

class NfaBuilder {
  using Place = Nfa::Place;
  using Op = Nfa::Op;

 public:
  NfaBuilder(Nfa& nfa, Budget& budget) : nfa_(nfa), budget_(budget) { add({}); }

  void whole(const Node& root) { finish(build(root, Nfa::kMatch)); }

  // An id may start at any of a selector's parts, since leading ones are not looked at.
  void parts(const std::vector<routing::TablePattern::Selector>& selectors) {
    nfa_.by_parts_ = true;
    std::uint32_t dot = nfa_.sets_.size();
    nfa_.sets_.push_back(CharSet::of('.'));
    std::vector<Place> entries;
    for (const routing::TablePattern::Selector& selector : selectors) {
      Place next = Nfa::kMatch;
      for (auto part = selector.rbegin(); part != selector.rend(); ++part) {
        std::vector<Place> pieces;
        for (const regex::Pattern& piece : *part) pieces.push_back(build(piece.tree().root, next));
        entries.push_back(first_of(pieces));
        next = read(dot, entries.back());
      }
    }
    finish(first_of(entries));
  }

 private:
  void finish(Place start) {
    nfa_.start_ = start;
    nfa_.visits_.resize(nfa_.steps_.size());
  }

  Place add(Nfa::Step step) {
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

  Place read(std::uint32_t set, Place next) {
    return add({.op = Op::kRead, .next = next, .set = set, .group = group_});
  }

  Place choose(Place first, Place second) {
    return add({.op = Op::kChoose, .next = first, .other = second});
  }

  Place first_of(const std::vector<Place>& branches) {
    if (branches.empty()) return read(number_of({}), Nfa::kMatch);
    Place entry = branches.back();
    for (std::size_t n = branches.size() - 1; n-- > 0;) entry = choose(branches[n], entry);
    return entry;
  }

  void relax(std::string_view construct) {
    if (nfa_.relaxed_.empty()) nfa_.relaxed_ = construct;
  }

  Place build(const Node& node, Place next) {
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
        std::vector<Place> branches;
        branches.reserve(node.children.size());
        for (const Node& child : node.children) branches.push_back(build(child, next));
        return first_of(branches);
      }
      case Kind::kGroup: {
        int outer = std::exchange(group_, node.group != 0 ? node.group : group_);
        Place entry = build(node.child(), next);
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
    Place loop = choose(0, next);
    Place any = read(number_of(CharSet::all()), loop);
    nfa_.steps_[loop].next = any;
    return loop;
  }

  Place literal(const Node& node, Place next) {
    std::u32string chars;
    for (std::size_t at = 0; at < node.text.size();) chars += next_char(node.text, at);
    for (auto c = chars.rbegin(); c != chars.rend(); ++c) {
      char32_t other = node.fold && is_ascii_letter(*c) ? *c ^ 32 : *c;
      next = read(number_of({{other, other}, {*c, *c}}), next);
    }
    return next;
  }

  Place repeat(const Node& node, Place exit) {
    if (node.greed == regex::Greed::kPossessive) relax("a possessive quantifier");
    auto again_or_exit = [&](Place again) {
      return node.greed == regex::Greed::kLazy ? choose(exit, again) : choose(again, exit);
    };
    Place entry = exit;
    int required = node.min;
    if (node.max == regex::kUnbounded) {
      Place end = add({.op = Op::kEndRound, .other = exit});
      entry = add({.op = Op::kBeginRound, .next = build(node.child(), end)});
      Place choice = again_or_exit(entry);
      nfa_.steps_[end].next = choice;
      if (required-- == 0) entry = choice;
    } else {
      for (int n = node.min; n < node.max; ++n) entry = again_or_exit(build(node.child(), entry));
    }
    for (; required > 0; --required) entry = build(node.child(), entry);
    return entry;
  }

  Place anchor(const Node& node, Place next) {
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
  int group_ = 0;
};

Nfa::Nfa(const Node& root, Budget& budget) { NfaBuilder(*this, budget).whole(root); }

Nfa::Nfa(const routing::TablePattern& pattern, Budget& budget) {
  if (pattern.whole() != nullptr) {
    budget.spend(pattern.whole()->regex().size());
    NfaBuilder(*this, budget).whole(pattern.whole()->tree().root);
  } else {
    NfaBuilder(*this, budget).parts(pattern.selectors());
  }
}

}  // namespace route_router::automaton

// A nondeterministic automaton over printed table ids, whose choices are in Java's order.
//
// Lookaround, backreferences and atomic groups are relaxed: the automaton then accepts every id
// that the pattern matches, and perhaps more.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "flink/automaton/budget.h"
#include "flink/automaton/letter.h"
#include "flink/routing/table_pattern.h"
#include "regex/tree.h"

namespace route_router::automaton {

class Nfa {
 public:
  using Place = char32_t;
  // What anchors need to know of the text before a position.
  using Context = char32_t;

  static constexpr Place kMatch = 0;
  static constexpr Context kAtStart = 1;

  Nfa(const regex::Node& root, Budget& budget);
  Nfa(const routing::TablePattern& pattern, Budget& budget);

  Place start() const { return start_; }
  // The first construct that was relaxed, as in "a lookaround"; empty if the automaton is exact.
  std::string_view relaxed() const { return relaxed_; }

  // Calls of follow() after this one give no place twice.
  void begin_round() { ++round_; }
  // The places that `from` reaches without reading, in the order in which Java tries them. Each
  // either reads a letter or is kMatch. Valid until the next call.
  std::span<const Place> follow(Place from, Context context, Letter next, Budget& budget);

  bool reads(Place place, Letter letter) const {
    return place != kMatch && sets_[steps_[place].set].contains(letter);
  }
  Place after(Place place) const { return steps_[place].next; }
  // The innermost capturing group around a place that reads, or 0.
  int group_of(Place place) const { return steps_[place].group; }
  Context context_after(Letter letter) const;

  enum class Letters { kReadable, kAll };
  // Ranges, in order, within each of which all letters act alike on these threads.
  std::vector<regex::Range> alphabet(std::span<const Place> threads, Letters letters,
                                     Budget& budget);

 private:
  friend class NfaBuilder;

  enum class Op : std::uint8_t {
    kStop,        // kMatch
    kRead,        // a letter of `set`
    kChoose,      // `next`, or else `other`
    kAnchor,      // `anchor`, with the characters of `set`
    kBeginRound,  // of a loop
    kEndRound,  // to `next`; but Java leaves the loop, to `other`, after a round that read nothing
  };

  struct Step {
    Op op = Op::kStop;
    regex::Anchor anchor = regex::Anchor::kTextStart;
    Place next = 0;
    Place other = 0;
    std::uint32_t set = 0;
    int group = 0;
  };

  struct Visit {
    std::uint32_t round = 0;
    std::uint32_t depths = 0;  // bit n: visited inside n rounds that have read nothing
  };

  bool holds(const Step& step, Context context, Letter next) const;

  std::vector<Step> steps_;
  std::vector<regex::CharSet> sets_;
  std::vector<std::uint32_t> anchor_sets_;
  Place start_ = kMatch;
  bool by_parts_ = false;
  bool has_anchor_ = false;
  std::string_view relaxed_;

  std::uint32_t round_ = 0;
  std::vector<Visit> visits_;
  std::vector<Place> reached_;
  std::vector<std::pair<Place, int>> stack_;
};

}  // namespace route_router::automaton

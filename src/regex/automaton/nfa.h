// A nondeterministic automaton for a regex, whose choices are in Java's order. Proofs about all the
// texts that a pattern matches are built on it, and so is the Filter.
//
// Lookaround, backreferences and atomic groups are relaxed: the automaton then accepts every text
// that the pattern matches, and perhaps more.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "regex/char_set.h"
#include "regex/parser.h"
#include "regex/pattern.h"

namespace route_router::automaton {

struct OutOfBudget {};

// What a proof may cost. Work is counted in steps, never in time, so the same rules always give the
// same findings. A step allocates a few bytes at most, so a budget bounds memory too.
class Budget {
 public:
  explicit Budget(std::size_t steps) : left_(steps) {}

  // Throws OutOfBudget.
  void spend(std::size_t steps = 1) {
    poll_interrupt();
    if (steps > left_) [[unlikely]] {
      left_ = 0;
      throw OutOfBudget();
    }
    left_ -= steps;
  }

  std::size_t left() const { return left_; }

 private:
  std::size_t left_;
};

// What the automata read. A letter is a character, except that a line break which ends the text (or
// the part, where ids are matched part by part) is a letter of its own. Java's `$` holds before
// such a break, so one letter of lookahead then decides every anchor.
using Letter = char32_t;

inline constexpr std::array<char32_t, 5> kLineBreaks = {'\n', '\r', 0x85, 0x2028, 0x2029};

// kFinalBreak + n is kLineBreaks[n] as the last character.
inline constexpr Letter kFinalBreak = regex::kMaxChar + 1;
inline constexpr Letter kFinalLineFeed = kFinalBreak;
inline constexpr Letter kReturnBeforeFinalLineFeed = kFinalBreak + kLineBreaks.size();
inline constexpr Letter kEndOfText = kReturnBeforeFinalLineFeed + 1;

constexpr char32_t char_of(Letter letter) {
  if (letter < kFinalBreak || letter == kEndOfText) return letter;
  return letter == kReturnBeforeFinalLineFeed ? U'\r' : kLineBreaks[letter - kFinalBreak];
}

class Nfa {
 public:
  using State = char32_t;
  // What anchors need to know of the text before a position.
  using Context = char32_t;

  // For each part of a name from the left, the regexes that may match it.
  using Selector = std::vector<std::vector<regex::Pattern>>;

  // A context, and then states in ascending order.
  using Threads = std::u32string;

  // One of several patterns that share an automaton: a regex for the whole text, or a selector.
  struct Member {
    std::uint32_t item;
    const regex::Pattern* whole;
    const Selector* selector;
  };

  static constexpr State kMatch = 0;
  static constexpr Context kAtStart = 1;

  Nfa(const regex::Node& root, Budget& budget);
  Nfa(const regex::Pattern& pattern, Budget& budget);
  // For names of parts between dots, matched part by part. A name fits a selector if its parts
  // match the selector's last ones.
  Nfa(const std::vector<Selector>& selectors, Budget& budget);
  // For members of one kind. Each reads its text and then kEndOfText, which leads to a state with
  // its item_of(). One that takes more than `steps_each` to build is relaxed to any text.
  Nfa(std::span<const Member> members, std::size_t steps_each);

  State start() const { return start_; }
  // The first construct that was relaxed, as in "a lookaround"; empty if the automaton is exact.
  std::string_view relaxed() const { return relaxed_; }
  bool uses_unicode_data() const { return uses_unicode_data_; }
  const std::vector<regex::CharSet>& sets() const { return sets_; }
  std::size_t bytes() const;

  // Moves threads over a letter, and says whether one matches before it.
  bool step(const Threads& from, Letter letter, Threads& to, Budget& budget);

  // Calls of follow() after this one give no state twice.
  void begin_round() { ++round_; }
  // The states that `from` reaches without reading, in the order in which Java tries them. Each
  // either reads a letter or is kMatch. Valid until the next call.
  std::span<const State> follow(State from, Context context, Letter next, Budget& budget);

  bool reads(State state, Letter letter) const {
    return state != kMatch && sets_[steps_[state].set].contains(letter);
  }
  State after(State state) const { return steps_[state].next; }
  // The innermost capturing group around a state that reads, or 0.
  int group_of(State state) const { return steps_[state].group; }
  std::uint32_t item_of(State end) const { return steps_[end].group; }
  Context context_after(Letter letter) const;

  enum class Letters { kReadable, kAll };
  // Ranges, in order, within each of which all letters act alike on these threads.
  std::vector<regex::Range> alphabet(std::span<const State> threads, Letters letters,
                                     Budget& budget);

 private:
  friend class NfaBuilder;

  enum class Op : std::uint8_t {
    kStop,        // kMatch, or the end of a member
    kRead,        // a letter of `set`
    kChoose,      // `next`, or else `other`
    kAnchor,      // `anchor`, with the characters of `set`
    kBeginRound,  // of a loop
    kEndRound,  // to `next`; but Java leaves the loop, to `other`, after a round that read nothing
  };

  struct Step {
    Op op = Op::kStop;
    regex::Anchor anchor = regex::Anchor::kTextStart;
    State next = 0;
    State other = 0;
    std::uint32_t set = 0;
    int group = 0;
  };

  struct Visit {
    std::uint64_t round = 0;
    std::uint32_t depths = 0;  // bit n: visited inside n rounds that have read nothing
  };

  bool holds(const Step& step, Context context, Letter next) const;

  std::vector<Step> steps_;
  std::vector<regex::CharSet> sets_;
  std::vector<std::uint32_t> anchor_sets_;
  State start_ = kMatch;
  bool by_parts_ = false;
  bool has_anchor_ = false;
  bool uses_unicode_data_ = false;  // unknown if built from a node
  std::string_view relaxed_;

  std::uint64_t round_ = 0;
  std::vector<Visit> visits_;
  std::vector<State> reached_;
  std::vector<std::pair<State, int>> stack_;
};

}  // namespace route_router::automaton

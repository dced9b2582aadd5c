// Finds, in one pass over a text, which of many patterns could match it. It is for patterns that
// their literals cannot tell apart. It never misses one; the caller tries each that it names.
//
// It is a deterministic automaton, built as far as texts walk it and flushed when it is full. What
// find() says depends on the text alone, never on what was built before.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/meter.h"
#include "regex/automaton/nfa.h"

namespace route_router::automaton {

class Filter {
 public:
  // The members are in ascending order of their items, and their patterns must stay where they are.
  // One that would take more than `bytes_each` is found for every text. States get `state_bytes`.
  Filter(std::vector<Nfa::Member> members, std::size_t bytes_each, std::size_t state_bytes);

  const std::vector<Nfa::Member>& members() const { return members_; }

  // Whether find() is worth its cost for the next text. Building states may take only a part of
  // the time that trying every member would have, so patterns with too many states stay quick.
  bool pays();

  // Appends the items, in order.
  void find(std::string_view text, std::vector<std::uint32_t>& items);

 private:
  // A state is the offset of its row in the table. These three are none.
  using State = std::uint32_t;
  static constexpr State kUnknown = UINT32_MAX;
  static constexpr State kDead = kUnknown - 1;
  static constexpr State kUndecided = kUnknown - 2;  // any member could match

  struct States {
    std::unordered_map<Nfa::Threads, State> by_threads;
    std::vector<const Nfa::Threads*> threads;  // by row
    std::vector<State> table;                  // a column for each of `letters_`
    Footprint footprint;
    std::size_t bytes = 0;
  };

  void build();
  std::size_t column_of(Letter letter) const;
  State state_of(const Nfa::Threads& threads);
  State next(State state, std::size_t column);

  std::vector<Nfa::Member> members_;
  std::size_t bytes_each_;
  std::size_t state_bytes_;
  std::int64_t credit_;  // in the steps of a Budget
  std::optional<Nfa> nfa_;
  // Each stands for all letters up to the next, which act alike. The last is kEndOfText.
  std::vector<Letter> letters_;
  std::array<std::uint8_t, 128> ascii_columns_{};
  States states_;
  Footprint footprint_;
};

}  // namespace route_router::automaton

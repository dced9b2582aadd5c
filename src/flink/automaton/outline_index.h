// Finds, among many patterns, those that could share an id with a given one. It never misses one;
// the caller decides each candidate.
//
// The router's literal index cannot do this: it knows nothing of what a wildcard may hold, so any
// two patterns that start and end with one would be a pair. Here the outlines lie in two tries, one
// read from each end, and a query takes whichever answers sooner.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <set>
#include <unordered_map>
#include <vector>

#include "flink/automaton/budget.h"
#include "flink/automaton/outline.h"

namespace route_router::automaton {

class OutlineIndex {
 public:
  explicit OutlineIndex(Outliner& outliner) : outliner_(outliner) {}

  // Items come in ascending order.
  void add(const std::vector<Outline>& outlines, std::uint32_t item);

  // The items with an outline that meets one of these. A result of `limit` items may lack others.
  std::set<std::uint32_t> find(const std::vector<Outline>& outlines, std::size_t limit,
                               Budget& budget);

 private:
  // A node's first child is the next node; `siblings` chains the others, and ends with 0.
  struct Trie {
    std::vector<Atom> atoms;
    std::vector<std::uint32_t> siblings;
    std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> items;  // by a key's last node
  };

  static void insert(const Outline& key, std::uint32_t item, Trie& trie);
  bool walk(const Trie& trie, const Outline& key, std::size_t steps, std::size_t limit,
            std::set<std::uint32_t>& found, Budget& budget) const;

  Outliner& outliner_;
  std::array<Trie, 2> tries_;  // forwards, backwards
  std::size_t quicker_ = 0;
};

}  // namespace route_router::automaton

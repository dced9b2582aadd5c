// A coarse picture of what a table pattern matches, made to be compared with many others at once.
//
// An outline is a row of atoms, each a set of bytes taken once or any number of times, with ASCII
// letters in lower case. Every id that the pattern matches fits one of its outlines. Only a literal
// dot stands for a dot, so `\.*.t` has two outlines: one with two parts, and one with three.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "flink/routing/table_pattern.h"
#include "regex/automaton/nfa.h"

namespace route_router::automaton {

// Below 256, that byte once.
using Atom = char16_t;
using Outline = std::u16string;

inline constexpr std::size_t kMaxOutlineAtoms = 125;

class Outliner {
 public:
  Outliner();

  std::vector<Outline> of_pattern(const routing::TablePattern& pattern);
  std::vector<Outline> of_id(std::string_view id);
  std::vector<Outline> of_anything();

  static bool repeats(Atom atom) { return atom >= kFirstSet && (atom & 1) != 0; }
  // Whether some byte is in both.
  bool meet(Atom a, Atom b) const {
    if (a < kFirstSet) return b < kFirstSet ? a == b : set_of(b)[a];
    return b < kFirstSet ? set_of(a)[b] : (set_of(a) & set_of(b)).any();
  }

 private:
  using Bytes = std::bitset<256>;
  using Outlines = std::vector<Outline>;

  static constexpr Atom kFirstSet = 256;

  const Bytes& set_of(Atom atom) const { return sets_[(atom - kFirstSet) / 2]; }
  Atom atom_for(const Bytes& bytes, bool repeated);
  Bytes bytes_of(std::u16string_view atoms) const;
  Outline of_set(const regex::CharSet& chars);
  Outlines of_node(const regex::Node& node);
  Outlines of_repeat(const regex::Node& node);
  Outlines concatenate(std::vector<Outlines> items);
  Outline blur(const Outlines& outlines);
  void blur_middle(Outline& outline, std::size_t begin, std::size_t end);
  Outlines with_plain_dots(Outlines outlines);
  void place_dots(std::u16string_view rest, int dots, Outline done, Outlines& result);

  std::vector<Bytes> sets_;
  std::unordered_map<Bytes, Atom> atoms_;
  bool by_parts_ = false;
};

// Finds, among many patterns, those that could share an id with a given one. It never misses one;
// the caller decides each candidate.
//
// The router's literal index cannot do this: it knows nothing of what a wildcard may hold, so any
// two patterns that start and end with one would be a pair. Here the outlines lie in two tries, one
// read from each end, and a query takes whichever answers sooner.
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

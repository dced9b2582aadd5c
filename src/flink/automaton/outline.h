// A coarse picture of what a table pattern matches, made to be compared with many others at once.
//
// An outline is a row of atoms, each a set of bytes taken once or any number of times, with ASCII
// letters in lower case. Every id that the pattern matches fits one of its outlines. Only a literal
// dot stands for a dot, so `\.*.t` has two outlines: one with two parts, and one with three.
#pragma once

#include <bitset>
#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "flink/routing/table_pattern.h"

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
  Outlines in_turn(std::vector<Outlines> items);
  Outline blur(const Outlines& outlines);
  void blur_middle(Outline& outline, std::size_t begin, std::size_t end);
  Outlines with_plain_dots(Outlines outlines);
  void place_dots(std::u16string_view rest, int dots, Outline done, Outlines& result);

  std::vector<Bytes> sets_;
  std::unordered_map<Bytes, Atom> atoms_;
  bool by_parts_ = false;
};

}  // namespace route_router::automaton

// Compares each rule with those before it: which of them it overlaps, and whether they shadow it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "audit/findings/finding.h"
#include "flink/automaton/budget.h"
#include "flink/automaton/dfa.h"
#include "flink/automaton/outline_index.h"
#include "flink/automaton/search.h"
#include "flink/routing/router.h"

namespace route_router::checks {

class OverlapProver {
 public:
  OverlapProver(const routing::Router& router, routing::Mode mode, std::vector<Finding>& findings)
      : router_(router), mode_(mode), findings_(findings), index_(outliner_) {}

  // Moves on to a later rule, which is not a refused one.
  void turn_to(std::uint32_t rule);

  // Both append findings for that rule, and throw OutOfBudget.
  void prove_overlaps(automaton::Budget& budget);
  void prove_shadowed(automaton::Budget& budget);

  // Frees the automata that are kept from rule to rule.
  void forget_automata() { languages_.clear(); }

 private:
  using Rules = std::set<std::uint32_t>;

  automaton::Language& language(std::uint32_t rule, automaton::Budget& budget);
  bool matches(std::uint32_t rule, const std::string& id) const;
  bool is_repeat_of(std::uint32_t other) const;
  automaton::Search find_shared_id(std::uint32_t other, automaton::Budget& budget);
  std::optional<std::uint32_t> earlier_match(const std::string& id, automaton::Budget& budget);
  automaton::Search find_own_id(const Rules& cover, Rules& takers, automaton::Budget& budget);
  Finding overlap(std::uint32_t other, const std::string& id) const;
  Finding undecided_overlap(std::uint32_t other, automaton::Budget& budget);
  void report_shadowed(const Rules& cover, automaton::Budget& budget);

  const routing::Router& router_;
  routing::Mode mode_;
  std::vector<Finding>& findings_;
  automaton::Outliner outliner_;
  automaton::OutlineIndex index_;  // of the earlier rules
  std::unordered_map<std::uint32_t, std::unique_ptr<automaton::Language>> languages_;
  std::size_t overlap_rows_ = 0;

  std::uint32_t rule_ = 0;
  std::vector<automaton::Outline> outlines_;
  Rules overlapped_;
  std::string shared_id_;  // the last one found
};

}  // namespace route_router::checks

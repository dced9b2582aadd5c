// Suffix leaks. A version that builds the sink with Java's replaceAll searches the id again, and
// may stop short of its end: what is left of the id then leaks into the sink. Anchors can rule that
// out, whatever else the pattern holds and whatever the sink. For other patterns, LeakDfa finds the
// ids that could leak.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "flink/routing/rule.h"
#include "regex/automaton/dfa.h"
#include "regex/automaton/nfa.h"
#include "regex/parser.h"

namespace route_router::automaton {

// True if, in an id that the pattern matches whole, a search finds that match and no other.
bool is_anchored(const regex::Node& root);

// `typed`, a source-table, with anchors added so that it cannot leak. It matches the same ids, with
// the same groups, and a list stays a list. It also starts with (?i) where that
// matters, and so routes on 3.6 and 3.7 as `typed` does on 3.7. Nothing if 3.6 refuses either.
std::optional<std::string> anchored_pattern(std::string_view typed);

// An automaton that accepts every id on which Java's replaceAll and the expansion of the full match
// give different text, and few others.
//
// It runs the pattern's threads in Java's order. When one of them matches before the end of the id,
// the search would stop there unless a thread ahead of it matches later; the threads behind it go
// on for the full match alone. Threads are in one class while they have copied the same characters
// to the same places of the sink. The stopped search is in a class too: it copies all further
// characters to the end of the sink. So the two texts are equal if the full match ends in the
// stopped search's class, and the pattern matches nowhere in the rest of the id.
class LeakDfa : public Dfa {
 public:
  LeakDfa(const regex::Tree& tree, const routing::SinkTemplate& sink, Budget& budget);

  // If not empty, the order of threads is unknown, and any shorter match counts as a leak.
  std::string_view relaxed() const { return nfa_.relaxed(); }

 private:
  // A lane is a stretch of the sink that takes characters of the id in their order. Bit n is set
  // for a character that goes to lane n.
  using Lanes = std::uint64_t;

  struct Run;

  void assign_lanes(const regex::Tree& tree, const routing::SinkTemplate& sink, Budget& budget);
  bool expand(const Key& key, std::vector<Edge>& edges, Budget& budget) override;
  Letter advance(const Run& from, regex::Range letters, Run& to, Budget& budget);
  bool differs_at_end(const Run& run, Budget& budget);
  bool matches_at_end(Nfa::State from, Nfa::Context context, Budget& budget);

  Nfa nfa_;
  Unanchored later_;  // the search after the stopped one
  std::unordered_map<Nfa::Context, bool> empty_match_at_end_;
  std::vector<Lanes> lanes_by_group_;
  Lanes lanes_of_kept_text_ = 0;
  bool sink_has_text_ = false;
  bool copies_every_match_ = false;
  std::vector<std::pair<char32_t, Lanes>> classes_;
};

}  // namespace route_router::automaton

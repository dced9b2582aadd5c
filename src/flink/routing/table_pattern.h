// A `source-table`, `tables` or `tables.exclude` pattern, compiled for one version. It is a list of
// selectors, any of which may match; the whole-id dialect has just one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/meter.h"
#include "flink/routing/table_id.h"
#include "flink/version.h"
#include "regex/automaton/filter.h"
#include "regex/literal_index.h"
#include "regex/pattern.h"

namespace route_router::routing {

// From a table pattern as typed to the regexes that Flink CDC gives to Java. Both dialects rewrite
// the text with no regard for regex syntax.

// Text that knows where each of its bytes was typed.
struct Spelled {
  std::string text;
  std::vector<std::uint32_t> origin;  // one more than `text`: the last is where it ended
};

// The one regex for the whole id.
Spelled spell_whole_id(std::string_view typed);

// One entry of a comma-separated list: for each part from the left, the regexes that may match it.
using SpelledSelector = std::vector<std::vector<Spelled>>;

// Throws regex::PatternError, with an offset into `typed`.
std::vector<SpelledSelector> spell_parts(std::string_view typed, bool collapse_equal_parts);

class TablePattern {
 public:
  using Selector = automaton::Nfa::Selector;

  // Throws regex::PatternError, with an offset into `typed`.
  TablePattern(std::string_view typed, const Version& version);

  // The regex of the whole-id dialect, or null.
  const regex::Pattern* whole() const { return whole_ ? &*whole_ : nullptr; }
  // Empty in the whole-id dialect.
  const std::vector<Selector>& selectors() const { return selectors_; }

  bool matches(const TableId& id) const;
  // In the whole-id dialect, these two take the regex for selector 0.
  bool selector_matches(std::size_t selector, const TableId& id) const;
  // What printed ids of that many parts must look like for the selector to match them.
  regex::Skeletons selector_skeletons(std::size_t selector, std::size_t part_count) const;

  // What Java would compile. Parts are shown with " . " between them, and selectors with ", ".
  std::string regex() const;

 private:
  std::optional<regex::Pattern> whole_;
  std::vector<Selector> selectors_;
  Footprint footprint_;
};

// As TablePattern's constructor, but the Error names `key`, the pattern and the position, and its
// hint has a spelling that works where one is known.
TablePattern compile_option(std::string_view key, std::string_view typed, const Version& version);

// Narrows a list of table patterns down to those that an id could match. It goes by their literals.
// Where many have the same ones, or next to none, they form a crowd, which an automaton sifts.
class PatternIndex {
 public:
  struct Candidate {
    std::uint32_t pattern;
    std::uint32_t selector;  // 0 in the whole-id dialect
  };

  // The patterns share a dialect, and must stay where they are. Null ones are never candidates.
  explicit PatternIndex(std::vector<const TablePattern*> patterns);

  // Numbers for candidate(), in the order of patterns and selectors; valid until the next call.
  // One that would throw on this id is left out only if it surely does not match.
  const std::vector<std::uint32_t>& find(const TableId& id) const;

  Candidate candidate(std::uint32_t number) const {
    return selectors_.empty() ? Candidate{number, 0} : selectors_[number];
  }

  bool matches(std::uint32_t number, const TableId& id) const;
  // The first pattern that matches.
  std::optional<std::uint32_t> first_match(const TableId& id) const;

 private:
  struct Built {
    regex::LiteralIndex literals;  // the crowds' items come after the candidates' numbers
    std::vector<automaton::Filter> crowds = {};
  };

  std::unique_ptr<Built> build(std::size_t part_count) const;
  void sift(automaton::Filter& crowd, const TableId& id) const;

  std::vector<const TablePattern*> patterns_;
  std::vector<Candidate> selectors_;  // empty in the whole-id dialect
  std::vector<std::uint32_t> all_;
  // Built on first use. Part by part, what a selector requires depends on the id's length.
  mutable std::array<std::unique_ptr<Built>, 4> by_part_count_;
  mutable std::vector<std::uint32_t> found_;
  Footprint footprint_;
};

}  // namespace route_router::routing

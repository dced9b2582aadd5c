// Narrows a list of table patterns down to those that an id could match.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/meter.h"
#include "flink/routing/table_id.h"
#include "flink/routing/table_pattern.h"
#include "regex/literal_index.h"

namespace route_router::routing {

class PatternIndex {
 public:
  struct Candidate {
    std::uint32_t pattern;
    std::uint32_t selector;  // 0 in the whole-id dialect
  };

  // The patterns share a dialect, and must stay where they are. Null ones are never candidates.
  explicit PatternIndex(std::vector<const TablePattern*> patterns);

  // Numbers for candidate(), in the order of patterns and selectors; valid until the next call.
  const std::vector<std::uint32_t>& find(const TableId& id) const;

  Candidate candidate(std::uint32_t number) const {
    return selectors_.empty() ? Candidate{number, 0} : selectors_[number];
  }

 private:
  std::unique_ptr<regex::LiteralIndex> build(std::size_t part_count) const;

  std::vector<const TablePattern*> patterns_;
  std::vector<Candidate> selectors_;  // empty in the whole-id dialect
  std::vector<std::uint32_t> all_;
  // Built on first use. Part by part, what a selector requires depends on the id's length.
  mutable std::array<std::unique_ptr<regex::LiteralIndex>, 4> by_part_count_;
  mutable std::vector<std::uint32_t> found_;
  Footprint footprint_;
};

}  // namespace route_router::routing

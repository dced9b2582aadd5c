// A `source-table`, `tables` or `tables.exclude` pattern, compiled for one version. It is a list of
// selectors, any of which may match; the whole-id dialect has just one.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/meter.h"
#include "flink/routing/table_id.h"
#include "flink/version.h"
#include "regex/pattern.h"
#include "regex/skeleton.h"

namespace route_router::routing {

class TablePattern {
 public:
  // For each part from the left, the regexes that may match it.
  using Selector = std::vector<std::vector<regex::Pattern>>;

  // Throws regex::PatternError, with an offset into `typed`.
  TablePattern(std::string_view typed, const Version& version);

  // The regex of the whole-id dialect, or null.
  const regex::Pattern* whole() const { return whole_ ? &*whole_ : nullptr; }
  // Empty in the whole-id dialect.
  const std::vector<Selector>& selectors() const { return selectors_; }

  bool matches(const TableId& id) const;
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

}  // namespace route_router::routing

// Patterns that match just the names given, and sinks that give just the text given, as a user
// would type them into a pipeline. `run` is the version that is to read them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "base/text_pool.h"
#include "flink/version.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::migration {

// A `sink-table` that gives this text, in a rule without `replace-symbol`.
std::string literal_sink(std::string_view sink, const Version& run);

// A part-by-part pattern: for each list entry, a typed regex for each part.
using Parts = std::vector<std::string>;
// Parts that `run` would drop, being empty or repeated, are put in groups.
std::string write_parts(std::span<const Parts> selectors, const Version& run);

inline std::string group(std::string_view pattern) { return fmt::format("(?:{})", pattern); }

// Writes a value of the source's `tables` option that selects just some tables of an inventory.
// They are given by their numbers, and the source selects them all today.
class TableLister {
 public:
  explicit TableLister(const inventory::RoutedTables& routing);

  // Their ids as the source lists them.
  std::vector<std::string> listed_ids(std::span<const std::uint32_t> tables) const;
  // Shards are folded, as in "db_[0-3].t_([0-9]|1[0-5])", but no other name matches.
  std::string tables_value(std::span<const std::uint32_t> tables) const;
  // The same as a POSIX regex for the last two parts of their ids, in any letter case. Nothing
  // unless all are plain words without twins.
  std::optional<std::string> catalog_regex(std::span<const std::uint32_t> tables) const;

 private:
  std::vector<Parts> entries_for(std::span<const std::uint32_t> tables) const;
  bool has_twins(std::span<const std::uint32_t> tables) const;

  const inventory::RoutedTables& routing_;
  // The ids that the inventory has in several letter cases, in one case.
  TextPool twins_;
};

}  // namespace route_router::migration

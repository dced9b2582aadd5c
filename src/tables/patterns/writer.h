// Writes a table pattern that matches some of the known tables and none of the others.
//
// Each family of shards is told from its other members by its numbers (numbers.h). Then entries
// that differ in one part only become one, from the table's name to the left (names.h).
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/groups.h"
#include "base/text_pool.h"
#include "tables/patterns/names.h"
#include "tables/patterns/numbers.h"

namespace route_router::patterns {

// One entry of a pattern's list: a typed regex for each part of the id.
using Parts = std::vector<std::string>;

// Which tables that are not known today a pattern may match.
enum class Reach : std::uint8_t {
  kGiven,    // none: `db_[0-3].t_([0-9]|1[0-5])`
  kNumbers,  // the next shards: `db_\d+.t_\d+`
  kNames,    // also new names, where a list would be long: `db.dim_\.*`
};

struct Style {
  Reach reach;
  // Where the tables go. A number that they all share with it stays as it is.
  std::string_view sink = {};
  // Each name has a sink of its own, so that a wildcard merges nothing by accident.
  bool keeps_names_apart = false;
};

// Whether a number, which is a view into the id, reads as a part of a name, as in `oauth2_token`
// and `3d_models`, and not as the number of a shard.
bool is_in_word(std::string_view id, std::string_view number);

class Writer {
 public:
  // The known ids, distinct and in the order of their bytes. They must outlive this.
  explicit Writer(std::span<const std::string_view> ids);

  // For these places in the ids, which are distinct and in order. The entries are exact among ids
  // that have as many parts, if letter case counts.
  std::vector<Parts> entries(std::span<const std::uint32_t> tables, const Style& style);

  // A transform's `source-table`, for these tables and their next shards.
  std::string transform_pattern(std::span<const std::uint32_t> tables);

  // Whether the family of one of these tables is also known in another letter case.
  bool has_case_twins(std::span<const std::uint32_t> tables) const;

 private:
  struct Entry {
    Parts parts;
    std::uint32_t family;
    std::vector<bool> takes_all_names;  // for each part: it leaves out none of the family's
  };

  Entry spell(std::uint32_t family, const Numbers& numbers, const Style& style) const;
  std::vector<Entry> combine(std::vector<Entry> entries, std::size_t from_right,
                             const Style& style);
  std::vector<std::string> choices_for(std::span<const Entry> alike, std::size_t part,
                                       const Style& style);
  Siblings& siblings_of(const Entry& entry, std::size_t part);
  void list_siblings();

  std::span<const std::string_view> ids_;
  TextPool keys_;  // of the families
  Groups<std::uint32_t> members_;
  std::vector<std::uint32_t> family_of_;  // by table
  std::vector<std::uint32_t> row_of_;     // by table: its place among its family's members
  std::vector<bool> has_twin_;            // by family
  // These two are built on first use.
  std::vector<std::unique_ptr<NumberGrid>> grids_;  // by family
  // By the number of parts, and the regexes of the earlier parts.
  std::map<std::pair<std::size_t, Parts>, Siblings> siblings_;
};

}  // namespace route_router::patterns

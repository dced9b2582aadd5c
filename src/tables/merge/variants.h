// The tables of one sink, grouped by what they deliver, and how those groups differ.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tables/merge/transformed_tables.h"

namespace route_router::merge {

// Tables of one job that bring one Output to one sink id.
struct Variant {
  const Contribution& first() const { return tables.front(); }
  const Output& output() const { return first().output(); }

  std::vector<Contribution> tables;
};

// In the order of their first tables.
std::vector<Variant> variants_of(std::span<const Contribution> tables);

// The first variant with the columns that most tables have, their order and NOT NULL aside. Null if
// no table's columns are known.
const Variant* usual_columns(std::span<const Variant> variants);

// For each distinct key, the first variant that has it; the commonest key comes first.
std::vector<const Variant*> by_commonest_key(std::span<const Variant> variants);

// The order of a key's columns does not matter to a merge.
std::vector<std::string> sorted_key(const Output& output);

// A column in which a table differs from the usual ones of its sink.
struct ColumnDifference {
  // As the source spells each type, where that shows the difference; unset for a missing column.
  std::optional<std::string> type() const;
  std::optional<std::string> usual_type() const;
  // `lacks column "paid"`
  std::string describe() const;
  bool is_only_not_null() const;

  std::string_view name;
  const OutputColumn* own;  // either is null if the column is missing there
  const OutputColumn* usual;
};

// In the order of the names' bytes. Types that Flink CDC reads alike, as int(11) and int, are
// equal.
std::vector<ColumnDifference> compare_columns(const Output& own, const Output& usual);

}  // namespace route_router::merge

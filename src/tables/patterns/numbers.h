// Tells some ids of a family from the others by their numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_pool.h"

namespace route_router::patterns {

// A regex for each number in a family's ids. An empty one says that any number may stand there.
using Numbers = std::vector<std::string>;

// A family as a grid, with a row for each id and a column for each of its numbers.
class NumberGrid {
 public:
  using Rows = std::span<const std::uint32_t>;

  // `members` are the family's places in `ids`, in the order of their bytes.
  NumberGrid(std::span<const std::string_view> ids, std::span<const std::uint32_t> members);

  bool varies(std::size_t column) const { return varies_[column]; }

  // Choices that together take these rows, which are in order, and no other row. If `is_closed`,
  // they take no other numbers at all. The time depends on the rows, not on the whole family.
  std::vector<Numbers> cover(Rows rows, bool is_closed);

 private:
  // The rows that agree in all columns before `column`.
  struct Branch {
    std::uint32_t begin;
    std::uint32_t end;
    std::size_t column;
  };

  struct Counts {
    TextPool numbers;
    std::vector<std::uint32_t> rows;  // in step with `numbers`
  };

  std::string_view at(std::size_t row, std::size_t column) const {
    return numbers_[row * varies_.size() + column];
  }
  std::vector<Numbers> cover_by_one_column(Rows rows);
  std::vector<Numbers> cover(const Branch& branch, Rows rows, bool is_closed) const;
  Branch branch_of(const Branch& parent, std::uint32_t row) const;
  std::vector<std::string> spell(std::size_t column, std::span<const std::string_view> wanted,
                                 std::span<const std::string_view> all) const;

  std::string_view first_id_;
  std::uint32_t size_;
  std::vector<std::string_view> numbers_;
  std::vector<bool> varies_;
  // For each column, how many rows have each number. Built on first use.
  std::vector<Counts> counts_;
};

}  // namespace route_router::patterns

#include "tables/patterns/numbers.h"

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/family.h"
#include "tables/patterns/literal.h"

namespace route_router::patterns {
namespace {

// A longer list is cut into several choices, so that each stays a small regex.
constexpr std::size_t kMostNumbers = 500;

}  // namespace

NumberGrid::NumberGrid(std::span<const std::string_view> ids,
                       std::span<const std::uint32_t> members)
    : first_id_(ids[members.front()]),
      size_(members.size()),
      varies_(inventory::count_numbers(first_id_)) {
  numbers_.reserve(size_ * varies_.size());
  for (const std::uint32_t member : members) {
    poll_interrupt();
    std::size_t column = 0;
    for (const std::string_view number : inventory::numbers_in(ids[member])) {
      numbers_.push_back(number);
      if (number != at(0, column)) varies_[column] = true;
      ++column;
    }
  }
}

std::vector<Numbers> NumberGrid::cover(Rows rows, bool is_closed) {
  if (!is_closed && rows.size() < size_) {
    if (std::vector<Numbers> choices = cover_by_one_column(rows); !choices.empty()) return choices;
  }
  return cover({0, size_, 0}, rows, is_closed);
}

// None, unless one column decides. Of several such, the one with the fewest numbers to name.
std::vector<Numbers> NumberGrid::cover_by_one_column(Rows rows) {
  for (std::size_t column = counts_.size(); column < varies_.size(); ++column) {
    auto& counts = counts_.emplace_back();
    for (std::size_t row = 0; row < size_; ++row) {
      poll_interrupt();
      const std::uint32_t number = counts.numbers.add(at(row, column));
      counts.rows.resize(counts.numbers.size());
      ++counts.rows[number];
    }
  }
  std::size_t best = 0;
  std::vector<std::string_view> wanted;
  for (std::size_t column = 0; column < varies_.size(); ++column) {
    std::unordered_set<std::string_view> seen;
    std::vector<std::string_view> numbers;
    std::size_t taken = 0;
    for (const std::uint32_t row : rows) {
      poll_interrupt();
      if (!seen.insert(at(row, column)).second) continue;
      numbers.push_back(at(row, column));
      taken += counts_[column].rows[counts_[column].numbers.add(numbers.back())];
      if (taken > rows.size()) break;
    }
    if (taken > rows.size() || (!wanted.empty() && wanted.size() <= numbers.size())) continue;
    best = column;
    wanted = std::move(numbers);
  }
  std::vector<std::string_view> all;
  if (const TextPool& numbers = counts_[best].numbers; numbers.size() < 2 * wanted.size()) {
    for (std::size_t number = 0; number < numbers.size(); ++number) all.push_back(numbers[number]);
  }
  std::vector<Numbers> choices;
  for (std::string& regex : spell(best, wanted, all)) {
    choices.emplace_back(varies_.size())[best] = std::move(regex);
  }
  return choices;
}

// The choices are for the branch's column and the later ones. Numbers that the same choices follow
// share them.
std::vector<Numbers> NumberGrid::cover(const Branch& branch, Rows rows, bool is_closed) const {
  const std::size_t columns_left = varies_.size() - branch.column;
  if (columns_left == 0 || (!is_closed && rows.size() == branch.end - branch.begin)) {
    return {Numbers(columns_left)};
  }
  std::map<Numbers, std::vector<std::string_view>> numbers_by_rest;
  std::size_t wanted_count = 0;
  for (auto first = rows.begin(), last = first; first != rows.end(); first = last, ++wanted_count) {
    poll_interrupt();
    const Branch child = branch_of(branch, *first);
    last = std::lower_bound(first, rows.end(), child.end);
    for (Numbers& rest : cover(child, {first, last}, is_closed)) {
      numbers_by_rest[std::move(rest)].push_back(at(*first, branch.column));
    }
  }
  std::vector<std::string_view> all;
  for (std::uint32_t row = branch.begin;
       !is_closed && row < branch.end && all.size() < 2 * wanted_count;
       row = branch_of(branch, row).end) {
    poll_interrupt();
    all.push_back(at(row, branch.column));
  }
  std::vector<Numbers> choices;
  for (const auto& [rest, wanted] : numbers_by_rest) {
    for (std::string& regex : spell(branch.column, wanted, all)) {
      Numbers& choice = choices.emplace_back(rest);
      choice.insert(choice.begin(), std::move(regex));
    }
  }
  return choices;
}

// Ids that start alike lie together, as they are in the order of their bytes.
NumberGrid::Branch NumberGrid::branch_of(const Branch& parent, std::uint32_t row) const {
  // The first row from `begin` to `end` that is not as `is_alike` says.
  const auto bisect = [&](std::uint32_t begin, std::uint32_t end, bool is_alike) {
    while (begin < end) {
      const std::uint32_t middle = begin + (end - begin) / 2;
      if ((at(middle, parent.column) == at(row, parent.column)) == is_alike) {
        begin = middle + 1;
      } else {
        end = middle;
      }
    }
    return begin;
  };
  return {bisect(parent.begin, row, false), bisect(row, parent.end, true), parent.column + 1};
}

// Names the wanted numbers or, if they are most of `all`, the others. `all` is empty for a plain
// list, and may stop short at twice the wanted ones.
std::vector<std::string> NumberGrid::spell(std::size_t column,
                                           std::span<const std::string_view> wanted,
                                           std::span<const std::string_view> all) const {
  if (!all.empty() && all.size() == wanted.size()) return {""};
  if (!all.empty() && all.size() < wanted.size() + std::min(wanted.size(), kMostNumbers)) {
    const std::unordered_set<std::string_view> is_wanted(wanted.begin(), wanted.end());
    std::vector<std::string_view> others(all.begin(), all.end());
    std::erase_if(others, [&](std::string_view number) { return is_wanted.contains(number); });
    // After an earlier part of the id, one dialect sees the end of the text and the other a dot.
    const std::string_view rest(at(0, column).end(), first_id_.end());
    const char* end = rest.empty() ? "$" : rest.starts_with('.') ? "\\b" : "\\D";
    return {fmt::format("(?!{}{})\\d+", any_number(std::move(others)), end)};
  }
  std::vector<std::string> lists;
  for (std::size_t done = 0; done < wanted.size(); done += kMostNumbers) {
    const auto some = wanted.subspan(done, std::min(kMostNumbers, wanted.size() - done));
    lists.push_back(any_number({some.begin(), some.end()}));
  }
  return lists;
}

}  // namespace route_router::patterns

#include "tables/merge/exact_patterns.h"

#include <algorithm>
#include <string_view>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/family.h"

namespace route_router::merge {
namespace {

// A comma would split the pattern even after a backslash, so marks are written as codes.
void append_literally(std::string& pattern, std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (is_ascii_alnum(byte) || c == '_' || c == '-' || c == '.' || byte >= 0x80) {
      pattern += c;
    } else {
      pattern.append("\\x").append(1, kHex[byte >> 4]).append(1, kHex[byte & 15]);
    }
  }
}

std::string masked_pattern(std::string_view id, const std::vector<bool>& mask) {
  std::string pattern;
  std::size_t done = 0;
  const std::vector<std::string_view> numbers = inventory::numbers_in(id);
  for (std::size_t index = 0; index < mask.size(); ++index) {
    if (!mask[index]) continue;
    const std::size_t start = numbers[index].data() - id.data();
    append_literally(pattern, id.substr(done, start - done));
    pattern += "\\d+";
    done = start + numbers[index].size();
  }
  append_literally(pattern, id.substr(done));
  return pattern;
}

// Up to so many ids are easier to read as a list.
constexpr std::size_t kLongestList = 4;

struct FamilyMember {
  std::vector<std::string_view> numbers;
  bool is_wanted;
};

// Spells the wanted members of a family one number at a time. Where others have a number too, the
// next number decides; all the rest share one entry.
class NumberSplitter {
 public:
  NumberSplitter(std::string_view id, std::vector<std::string>& entries) : entries_(entries) {
    const char* done = id.data();
    for (const std::string_view number : inventory::numbers_in(id)) {
      append_literally(texts_.emplace_back(), {done, number.data()});
      done = number.data() + number.size();
    }
    append_literally(texts_.emplace_back(), {done, id.data() + id.size()});
  }

  void add(std::vector<FamilyMember> members, std::size_t index = 0, std::string start = "") {
    start += texts_[index];
    std::map<std::string_view, std::vector<FamilyMember>> by_number;
    for (FamilyMember& member : members) {
      poll_interrupt();
      const std::string_view number = member.numbers[index];
      by_number[number].push_back(std::move(member));
    }
    std::vector<std::string> wanted;
    std::vector<std::string> others;
    for (auto& [number, alike] : by_number) {
      const std::size_t count = std::ranges::count_if(alike, &FamilyMember::is_wanted);
      // Ids that differ only in letter case cannot be told apart.
      const bool is_wanted = count == alike.size() || (count > 0 && index + 2 == texts_.size());
      (is_wanted ? wanted : others).emplace_back(number);
      if (!is_wanted && count > 0) add(std::move(alike), index + 1, start + std::string(number));
    }
    if (wanted.empty()) return;
    const std::string& next = texts_[index + 1];
    const char* end = next.empty() || next.starts_with('.') ? "$" : "\\D";
    start += others.empty()                   ? "\\d+"
             : wanted.size() <= others.size() ? any_of(wanted)
                                              : fmt::format("(?!{}{})\\d+", any_of(others), end);
    entries_.push_back(
        start +
        join({texts_.begin() + static_cast<std::ptrdiff_t>(index) + 1, texts_.end()}, "\\d+"));
  }

 private:
  static std::string any_of(const std::vector<std::string>& numbers) {
    return numbers.size() == 1 ? numbers.front() : fmt::format("({})", join(numbers, "|"));
  }

  std::vector<std::string> texts_;  // before, between and after the numbers
  std::vector<std::string>& entries_;
};

}  // namespace

ExactPatterns::ExactPatterns(const inventory::RoutedTables& routed)
    : routed_(routed), family_of_(routed.size()) {
  TextPool keys;
  for (std::size_t table = 0; table < routed.size(); ++table) {
    poll_interrupt();
    family_of_[table] = keys.add(inventory::family_key(ascii_lower(routed.emitted(table))));
  }
  families_ = Groups<std::uint32_t>(keys.size(), [&](const auto& put) {
    for (std::uint32_t table = 0; table < routed.size(); ++table) put(family_of_[table], table);
  });
}

std::string ExactPatterns::pattern_for(std::span<const std::uint32_t> tables) {
  std::map<std::uint32_t, std::vector<std::string_view>> by_family;
  for (const std::uint32_t table : tables) {
    poll_interrupt();
    by_family[family_of_[table]].push_back(routed_.emitted(table));
  }
  std::vector<std::string> entries;
  for (const auto& [family, ids] : by_family) {
    const std::vector<std::string_view> first = inventory::numbers_in(ids.front());
    const bool is_whole = ids.size() == families_[family].size();
    Mask mask(first.size(), is_whole);
    for (const std::string_view id : ids) {
      poll_interrupt();
      const std::vector<std::string_view> numbers = inventory::numbers_in(id);
      for (std::size_t index = 0; index < mask.size(); ++index) {
        if (numbers[index] != first[index]) mask[index] = true;
      }
    }
    std::string pattern = masked_pattern(ids.front(), mask);
    if (is_whole || count_matches(family, mask, pattern) == ids.size()) {
      entries.push_back(std::move(pattern));
    } else if (ids.size() <= kLongestList || first.empty()) {
      for (const std::string_view id : ids) entries.push_back(masked_pattern(id, {}));
    } else {
      std::vector<FamilyMember> members;
      for (const std::uint32_t table : families_[family]) {
        poll_interrupt();
        members.push_back({inventory::numbers_in(routed_.emitted(table)),
                           std::ranges::binary_search(tables, table)});
      }
      NumberSplitter(ids.front(), entries).add(std::move(members));
    }
  }
  return join(entries, ",");
}

std::size_t ExactPatterns::count_matches(std::uint32_t family, const Mask& mask,
                                         const std::string& pattern) {
  auto& counts = counts_[{family, mask}];
  if (counts.empty()) {
    for (const std::uint32_t table : families_[family]) {
      poll_interrupt();
      ++counts[ascii_lower(masked_pattern(routed_.emitted(table), mask))];
    }
  }
  return counts[ascii_lower(pattern)];
}

}  // namespace route_router::merge

#include "merge/exact_patterns.h"

#include <string_view>

#include "base/interrupt.h"
#include "base/text.h"
#include "inventory/family.h"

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
    } else {
      for (const std::string_view id : ids) entries.push_back(masked_pattern(id, {}));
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

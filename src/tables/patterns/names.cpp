#include "tables/patterns/names.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/family.h"
#include "tables/patterns/literal.h"

namespace route_router::patterns {
namespace {

// "dim_." and "._log" for "dim_user_log", and then its longer ones. No name has a dot. Before them
// all, "user_0a" has "user_..", which takes only hexadecimal digits.
std::vector<std::string> affixes_of(std::string_view key) {
  constexpr std::size_t kMostWords = 3;
  poll_interrupt();
  std::vector<std::size_t> gaps;
  for (std::size_t at = 1; at + 1 < key.size(); ++at) {
    if (key[at] == '_' || key[at] == '-') gaps.push_back(at);
  }
  std::vector<std::string> affixes;
  if (const std::size_t digits = inventory::hex_ending(key).size(); digits > 0)
    affixes.push_back(fmt::format("{}..", key.substr(0, key.size() - digits)));
  for (std::size_t words = 0; words < std::min(gaps.size(), kMostWords); ++words) {
    affixes.push_back(fmt::format("{}.", key.substr(0, gaps[words] + 1)));
    // A last number is a shard's, and says nothing of the kind of table.
    const std::string_view last = key.substr(gaps[gaps.size() - 1 - words]);
    if (last.substr(1) != "0") affixes.push_back(fmt::format(".{}", last));
  }
  return affixes;
}

std::string any_with(std::string_view affix) {
  return replace_all(replace_all(any_of_family(affix), "..", "[0-9a-fA-F]+"), ".", "\\.*");
}

}  // namespace

std::string any_of_family(std::string_view key) {
  std::vector<std::string> texts;
  for (const std::string_view text : split(key, '0')) texts.push_back(literal_name(text));
  return join(texts, "\\d+");
}

std::vector<std::string> Siblings::cover(const Wanted& wanted, std::string_view end,
                                         bool is_narrow) {
  if (!is_narrow && wanted.size() == keys_.size()) return {"\\.*"};
  const std::string affix = is_narrow ? common_affix(wanted) : ".";
  const std::vector<std::string_view>& alike = keys_with(affix);
  if (wanted.size() == alike.size()) return {any_with(affix)};
  std::vector<std::string> choices = cover_by_affixes(wanted, "");
  if (choices.size() <= kLongestList / 2 || alike.size() >= 2 * wanted.size()) return choices;
  Wanted others;
  for (const std::string_view key : alike) {
    poll_interrupt();
    if (!wanted.contains(key)) others[key] = any_of_family(key);
  }
  return {fmt::format("(?!{}{}){}", any_of(cover_by_affixes(others, "")), end, any_with(affix))};
}

// The narrowest that all have, or else one that takes any name.
std::string Siblings::common_affix(const Wanted& wanted) {
  std::vector<std::string> common = affixes_of(wanted.begin()->first);
  std::erase_if(common, [&](const auto& each) { return keys_with(each).empty(); });
  for (const auto& [key, regex] : wanted) {
    const std::vector<std::string> own = affixes_of(key);
    std::erase_if(common, [&](const auto& each) { return std::ranges::count(own, each) == 0; });
  }
  return common.empty() ? "." : *std::ranges::max_element(common, {}, &std::string::size);
}

const std::vector<std::string_view>& Siblings::keys_with(const std::string& affix) {
  if (keys_by_affix_.empty()) {
    keys_by_affix_["."] = {keys_.begin(), keys_.end()};
    for (const std::string_view key : keys_) {
      for (const std::string& each : affixes_of(key))
        keys_by_affix_[ascii_lower(each)].push_back(key);
    }
    // Where no name has a digit, the letters are no numbers.
    const auto has_digit = [](std::string_view key) {
      return contains(inventory::hex_ending(key), "0");
    };
    for (auto& [each, keys] : keys_by_affix_) {
      poll_interrupt();
      if (each.ends_with("..") && std::ranges::none_of(keys, has_digit)) keys.clear();
    }
  }
  return keys_by_affix_[ascii_lower(affix)];
}

// An affix with that ending stands for its names if it has many, and all are wanted.
std::vector<std::string> Siblings::cover_by_affixes(const Wanted& wanted, std::string_view ending) {
  std::map<std::string, std::size_t> counts;
  for (const auto& [key, regex] : wanted) {
    for (const std::string& affix : affixes_of(key)) ++counts[affix];
  }
  std::vector<std::string> choices;
  std::set<std::string> used;
  for (const auto& [key, regex] : wanted) {
    const std::vector<std::string> affixes = affixes_of(key);
    const auto affix = std::ranges::find_if(affixes, [&](const std::string& each) {
      return counts[each] > kLongestList && each.ends_with(ending) &&
             counts[each] == keys_with(each).size();
    });
    if (affix == affixes.end()) {
      choices.push_back(regex);
    } else if (used.insert(*affix).second) {
      choices.push_back(any_with(*affix));
    }
  }
  return choices;
}

}  // namespace route_router::patterns

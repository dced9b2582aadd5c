#include "tables/patterns/names.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/patterns/literal.h"

namespace route_router::patterns {
namespace {

// "dim_." and "._log" for "dim_user_log", and then its longer ones. No name has a dot.
std::vector<std::string> affixes_of(std::string_view key) {
  constexpr std::size_t kMostWords = 3;
  poll_interrupt();
  std::vector<std::size_t> gaps;
  for (std::size_t at = 1; at + 1 < key.size(); ++at) {
    if (key[at] == '_' || key[at] == '-') gaps.push_back(at);
  }
  std::vector<std::string> affixes;
  for (std::size_t words = 0; words < std::min(gaps.size(), kMostWords); ++words) {
    affixes.push_back(fmt::format("{}.", key.substr(0, gaps[words] + 1)));
    // A last number is a shard's, and says nothing of the kind of table.
    const std::string_view last = key.substr(gaps[gaps.size() - 1 - words]);
    if (last.substr(1) != "0") affixes.push_back(fmt::format(".{}", last));
  }
  return affixes;
}

}  // namespace

std::string any_of_family(std::string_view key) {
  std::vector<std::string> texts;
  for (const std::string_view text : split(key, '0')) texts.push_back(literal_name(text));
  return join(texts, "\\d+");
}

std::vector<std::string> Siblings::cover(const Wanted& wanted, std::string_view end) {
  if (wanted.size() == keys_.size()) return {"\\.*"};
  std::vector<std::string> choices = cover_by_affixes(wanted);
  if (choices.size() <= kLongestList / 2 || keys_.size() >= 2 * wanted.size()) return choices;
  Wanted others;
  for (const std::string_view key : keys_) {
    poll_interrupt();
    if (!wanted.contains(key)) others[key] = any_of_family(key);
  }
  return {fmt::format("(?!{}{})\\.*", any_of(cover_by_affixes(others)), end)};
}

// An affix stands for its names if it has many, and all are wanted.
std::vector<std::string> Siblings::cover_by_affixes(const Wanted& wanted) {
  if (affix_counts_.empty()) {
    for (const std::string_view key : keys_) {
      for (const std::string& affix : affixes_of(key)) ++affix_counts_[affix];
    }
  }
  std::map<std::string, std::size_t> counts;
  for (const auto& [key, regex] : wanted) {
    for (const std::string& affix : affixes_of(key)) ++counts[affix];
  }
  std::vector<std::string> choices;
  std::set<std::string> used;
  for (const auto& [key, regex] : wanted) {
    const std::vector<std::string> affixes = affixes_of(key);
    const auto affix = std::ranges::find_if(affixes, [&](const std::string& each) {
      return counts[each] > kLongestList && counts[each] == affix_counts_[each];
    });
    if (affix == affixes.end()) {
      choices.push_back(regex);
    } else if (used.insert(*affix).second) {
      choices.push_back(replace_all(any_of_family(*affix), ".", "\\.*"));
    }
  }
  return choices;
}

}  // namespace route_router::patterns

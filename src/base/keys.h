// Comparing the names of options, headings and other keys, and finding the known name that a
// misspelt one most likely stands for.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/text.h"

namespace route_router {

using Keys = std::span<const std::string_view>;

inline bool is_one_of(std::string_view key, Keys keys) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

constexpr bool is_key_char(char c) { return is_ascii_alnum(c) || c == '-' || c == '_' || c == '.'; }

// The key without letter case and punctuation: `Source_Table` and `source-table` are one.
inline std::string loose_key(std::string_view key) {
  std::string loose;
  for (char c : key) {
    if (c != '-' && c != '_' && c != '.' && c != ' ') loose += ascii_lower(c);
  }
  return loose;
}

// A name that people write for another, because some other tool has it.
struct OtherName {
  std::string_view written;
  std::string_view meant;
};

// The name that differs only in letter case and punctuation; else one that `others` gives for it;
// else the nearest within one or two typing mistakes. Short names are allowed only one, so that
// "kudu" is no "hudi".
std::optional<std::string_view> nearest_name(std::string_view written, Keys known,
                                             std::span<const OtherName> others = {});

}  // namespace route_router

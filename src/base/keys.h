// Comparing the names of options, headings and other keys.
#pragma once

#include <algorithm>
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

}  // namespace route_router

// From a table pattern as typed to the regexes that Flink CDC gives to Java. Both dialects rewrite
// the text with no regard for regex syntax.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace route_router::routing {

// Text that knows where each of its bytes was typed.
struct Spelled {
  std::string text;
  std::vector<std::uint32_t> origin;  // one more than `text`: the last is where it ended
};

// The one regex for the whole id.
Spelled spell_whole_id(std::string_view typed);

// One entry of a comma-separated list: for each part from the left, the regexes that may match it.
using SpelledSelector = std::vector<std::vector<Spelled>>;

// Throws regex::PatternError, with an offset into `typed`.
std::vector<SpelledSelector> spell_parts(std::string_view typed, bool collapse_equal_parts);

}  // namespace route_router::routing

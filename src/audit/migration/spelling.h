// Text for table patterns and sinks, as a user would type it. What is derived from another pattern
// is only a proposal: the rewrite tries each on the inventory.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "flink/version.h"

namespace route_router::migration {

// The flag that makes `run` treat letter case as asked; empty if it does so anyway.
std::string case_flag(bool ignore_case, const Version& run);

// Matches this one part of an id, in either dialect.
std::string literal_name(std::string_view name);
// Matches this printed id. `flag` goes before each part of a part-by-part pattern, and nowhere
// else.
std::string literal_id(std::string_view id, const Version& run, std::string_view flag);
// A `sink-table` that gives this text, in a rule without `replace-symbol`.
std::string literal_sink(std::string_view sink, const Version& run);

// The next three take the whole-id dialect, and throw regex::PatternError.
// With "|" for its commas.
std::string without_commas(std::string_view typed);
// The same, with groups that capture nothing.
std::string without_captures(std::string_view typed);
// With commas between its outermost alternatives.
std::string with_commas(std::string_view typed);

// A part-by-part pattern: for each list entry, a typed regex for each part.
using Parts = std::vector<std::string>;
// Throws regex::PatternError.
std::vector<Parts> read_parts(std::string_view typed, bool collapse_equal_parts);
// Parts that `run` would drop, being empty or repeated, are put in groups.
std::string write_parts(std::span<const Parts> selectors, const Version& run);

inline std::string group(std::string_view pattern) { return fmt::format("(?:{})", pattern); }

}  // namespace route_router::migration

// What a `sink-table` holds besides names, whether or not a version reads it so.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "regex/tree.h"

namespace route_router::checks {

// Each `$1` and `${name}` that no backslash protects, as views into `sink`.
std::vector<std::string_view> find_references(std::string_view sink);

// The first `<>`, `<table>`, `{table}`, `{{table}}` or `%s`, or else nothing.
std::string_view find_symbol_lookalike(std::string_view sink);

// The first piece of a table pattern, such as `\.*`, `\d+` or `[0-9]`, or else nothing.
std::string_view find_pattern_syntax(std::string_view sink);

// A backslash before every `$` that starts no reference.
std::string escape_stray_dollars(std::string_view sink);

// The dots that the group holds in any match; none if it may take no part.
std::size_t least_dots(const regex::Tree& tree, int group);

// A pattern in which one group is the table's own name.
struct NameGroup {
  std::string pattern;
  int group;
  bool added;  // so the groups from this one on have moved up
};

// For a single entry with at most eight groups.
std::optional<NameGroup> capture_table_name(std::string_view typed);

}  // namespace route_router::checks

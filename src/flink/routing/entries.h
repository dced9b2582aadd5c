// Where a table pattern, as typed, has its list entries, dots and commas. It never fails, so it
// also serves for patterns that every version refuses.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "flink/version.h"

namespace route_router::routing {

// A dot outside classes and quotations, or the class `[.]`.
struct Dot {
  bool is_separator() const { return !escaped && !repeated; }
  bool is_wildcard() const { return escaped && repeated; }

  std::size_t begin;
  std::size_t end;
  bool escaped;
  bool repeated;
  bool in_group;
};

// A comma that does not end an entry.
struct InnerComma {
  std::size_t at;  // of the backslash, if `escaped`
  bool escaped;
  char bracket;  // the innermost one around it, or 0
};

// Offsets are into `text`.
struct Entry {
  std::size_t separators() const;

  std::string_view text;
  char end = '\0';  // the comma or bar after it
  std::vector<Dot> dots = {};
  std::vector<InnerComma> commas = {};
};

// Splits at commas outside brackets, and at bars that stand between whole ids.
std::vector<Entry> entries_of(std::string_view typed, Dialect dialect);

}  // namespace route_router::routing

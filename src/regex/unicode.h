// What Java says of characters, from ICU: letter case, line breaks, and the named classes such as
// \d and \p{…}. Java 17 has Unicode 13, and ICU a later version: is_settled() tells the characters
// on which they agree.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "regex/char_set.h"

namespace route_router::regex {

// `pattern` is a constant in ICU's set syntax, such as "[[:L:]_]".
const CharSet& unicode_set(const std::string& pattern);

// Assigned by Unicode 13, with the same category, script and case ever since.
bool is_settled(char32_t c);

const CharSet& line_breaks(bool unix_lines);

// The key by which (?iu) compares characters: the lower case of the upper case.
char32_t case_key(char32_t c);

// What a character matches under (?iu). Java is slightly laxer `in_run`, next to other literals.
CharSet fold_char(char32_t c, bool in_run);
// What a range of a class matches under (?i), or under (?iu) if `unicode`.
CharSet fold_range(Range range, bool unicode);

// The flags in force at a point of a regex.
struct Flags {
  bool ignore_case = false;      // i
  bool multiline = false;        // m
  bool dot_all = false;          // s
  bool unix_lines = false;       // d
  bool unicode_case = false;     // u
  bool unicode_classes = false;  // U
  bool comments = false;         // x
};

// The set of the escape `\letter`, if it is one of d, h, s, v and w in either case.
std::optional<CharSet> shorthand_class(char32_t letter, const Flags& flags);

// The characters that \b takes for parts of a word.
const CharSet& boundary_class(const Flags& flags);

struct Property {
  const CharSet* set = nullptr;  // null if Java has no such property, or if `doubtful`
  bool doubtful = false;         // Java may know the name, but its meaning is not reproduced
};

Property find_property(std::string_view name, const Flags& flags);

}  // namespace route_router::regex

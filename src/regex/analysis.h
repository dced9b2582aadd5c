// Where PCRE2 can be trusted to do what Java does. The two agree on which strings match, with few
// exceptions, but Java leaves stale text in some groups and ends some loops earlier.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "regex/parser.h"

namespace route_router::regex {

// Bounds on the characters that a node takes; `max` may be kUnbounded.
struct Length {
  int min = 0;
  int max = 0;
};

Length length_of(const Node& node);

struct Facts {
  Length length;
  // Roughly the bytes of the pattern compiled for ASCII texts, and what other texts add.
  std::size_t size = 0;
  std::size_t unicode_size = 0;
  // Matches are tried in Java's order. If not, only whether the whole text matches is certain.
  bool exact_order = true;
  // Groups, in order, whose text may differ from Java's.
  std::vector<int> unreliable_groups;
  // What the groups can hold that a backreference compares without regard to letter case.
  CharSet folded_backref_chars;
  bool has_backref = false;
  bool has_lookbehind = false;
  bool has_word_boundary = false;
  bool has_previous_match = false;
  bool has_assertion = false;  // any anchor or lookaround
};

// Throws PatternError: kInvalidPattern for a lookbehind that Java refuses, kUnsupported where even
// the choice between match and no match could differ, kLimit for counts that are too large.
Facts analyze(const Tree& tree);

// The rare texts on which a pattern cannot be matched as Java would. Java counts in UTF-16 units in
// places, and has an older Unicode. Each check throws Error, kUnsupported, naming the character.

// Before any match of a text that is not ASCII.
void check_text(std::string_view text, const Facts& facts, bool uses_unicode_data);

// For the text that a search passed over: Java also tries between the halves of a surrogate pair.
void check_skipped(std::string_view skipped, const Facts& facts);

// After an empty match, a search goes on one UTF-16 unit later, but \G stays behind.
void check_step_after_empty_match(char32_t stepped, const Facts& facts);

}  // namespace route_router::regex

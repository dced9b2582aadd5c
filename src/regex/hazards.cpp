#include "regex/hazards.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <string>

#include "base/text.h"
#include "regex/unicode.h"

namespace route_router::regex {
namespace {

bool takes_two_units(char32_t c) { return c > 0xFFFF; }

[[noreturn]] void refuse(const char* construct, char32_t c) {
  char name[16];
  std::snprintf(name, sizeof name, "U+%04X", static_cast<unsigned>(c));
  throw Error(ErrorKind::kUnsupported,
              fmt::format("{} cannot be reproduced exactly on an id with {}", construct, name));
}

// PCRE2 compares such a backreference by Unicode's case folding, and Java does not. That shows only
// if the text has two cases of a letter beyond ASCII, and a group can hold one.
void check_folded_backrefs(std::string_view text, const CharSet& held) {
  std::multimap<char32_t, char32_t> by_key;
  for (std::size_t at = 0; at < text.size();) {
    char32_t c = next_char(text, at);
    if (takes_two_units(c) && held.contains(c)) refuse("a backreference that ignores case", c);
    char32_t key = case_key(u_foldCase(static_cast<UChar32>(c), U_FOLD_CASE_DEFAULT));
    bool known = false;
    for (auto [it, end] = by_key.equal_range(key); it != end; ++it) {
      char32_t other = it->second;
      known |= other == c;
      if (other != c && std::max(c, other) > 0x7F && (held.contains(c) || held.contains(other))) {
        refuse("a backreference that ignores case", std::max(c, other));
      }
    }
    if (!known) by_key.emplace(key, c);
  }
}

}  // namespace

void check_text(std::string_view text, const Facts& facts, bool uses_unicode_data) {
  if (!facts.folded_backref_chars.empty()) check_folded_backrefs(text, facts.folded_backref_chars);
  if (!uses_unicode_data && !facts.has_lookbehind) return;
  for (std::size_t at = 0; at < text.size();) {
    char32_t c = next_char(text, at);
    if (c <= 0x7F) continue;
    if (facts.has_lookbehind && takes_two_units(c)) refuse("a lookbehind", c);
    if (uses_unicode_data && !is_settled(c)) refuse("a Unicode property or case rule", c);
    if (facts.has_word_boundary && u_charType(static_cast<UChar32>(c)) == U_NON_SPACING_MARK) {
      refuse("a word boundary", c);
    }
  }
}

void check_skipped(std::string_view skipped, const Facts& facts) {
  for (std::size_t at = 0; facts.has_assertion && at < skipped.size();) {
    if (char32_t c = next_char(skipped, at); takes_two_units(c)) refuse("a search", c);
  }
}

void check_step_after_empty_match(char32_t stepped, const Facts& facts) {
  if (takes_two_units(stepped)) refuse("an empty match", stepped);
  if (facts.has_previous_match) {
    throw Error(ErrorKind::kUnsupported, "\\G after an empty match cannot be reproduced exactly");
  }
}

}  // namespace route_router::regex

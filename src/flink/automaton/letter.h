// What the automata read. A letter is a character, except that a line break which ends the text (or
// the part, where ids are matched part by part) is a letter of its own. Java's `$` holds before
// such a break, so one letter of lookahead then decides every anchor.
#pragma once

#include <array>

#include "regex/char_set.h"

namespace route_router::automaton {

using Letter = char32_t;

inline constexpr std::array<char32_t, 5> kLineBreaks = {'\n', '\r', 0x85, 0x2028, 0x2029};

// kFinalBreak + n is kLineBreaks[n] as the last character.
inline constexpr Letter kFinalBreak = regex::kMaxChar + 1;
inline constexpr Letter kFinalLineFeed = kFinalBreak;
inline constexpr Letter kReturnBeforeFinalLineFeed = kFinalBreak + kLineBreaks.size();
inline constexpr Letter kEndOfText = kReturnBeforeFinalLineFeed + 1;

constexpr char32_t char_of(Letter letter) {
  if (letter < kFinalBreak || letter == kEndOfText) return letter;
  return letter == kReturnBeforeFinalLineFeed ? U'\r' : kLineBreaks[letter - kFinalBreak];
}

}  // namespace route_router::automaton

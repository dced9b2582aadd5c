// The parser's view of a regex: characters with their offsets, \Q…\E already turned into escapes,
// and the flags in force, since (?x) decides what counts as a character.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "regex/char_set.h"
#include "regex/parser.h"
#include "regex/unicode.h"

namespace route_router::regex {

inline constexpr char32_t kEnd = kMaxChar + 1;

class Scanner {
 public:
  explicit Scanner(std::string_view regex);

  // These pass over white space and comments under (?x).
  char32_t peek();
  char32_t take();
  bool accept(char32_t c);

  // These do not.
  char32_t peek_raw(std::size_t ahead = 0) const;
  char32_t take_raw();

  std::size_t mark() const { return at_; }
  void rewind(std::size_t mark) { at_ = mark; }

  // Where the next character starts, and where the last one taken ended.
  std::uint32_t offset() const;
  std::uint32_t end_offset() const { return at_ == 0 ? 0 : chars_[at_ - 1].span.end; }

  [[noreturn]] static void fail(std::string message, std::size_t offset);
  // Notes valid Java that the tree cannot express. finish() throws it, so that a syntax error
  // further on comes first.
  void refuse(std::string construct, std::size_t offset);
  void finish() const;

  // Counts the ranges that character sets take, and refuses a pattern that needs too many.
  void spend(const CharSet& set);
  // Refuses groups or classes nested too deep.
  void check_depth(int depth) const;

  Flags flags;
  bool uses_unicode_data = false;

 private:
  struct Char {
    char32_t value;
    Span span;
  };

  std::vector<Char> chars_;
  std::size_t at_ = 0;
  std::uint32_t size_;
  std::size_t ranges_ = 0;
  std::optional<PatternError> refusal_;
};

// The syntax that stands for one character: escapes and bracketed classes.

// At a backslash: reads \d, \p{…} or the like, or reads nothing.
std::optional<CharSet> read_class_escape(Scanner& in);

// At a backslash: reads an escape that stands for a fixed character, and fails on any other.
char32_t read_char_escape(Scanner& in);

// At an opening bracket, inside `depth` groups and classes.
CharSet read_class(Scanner& in, int depth);

}  // namespace route_router::regex

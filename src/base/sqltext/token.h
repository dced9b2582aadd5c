// One word, name, literal or symbol of SQL text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/text.h"

namespace route_router::sqltext {

// Whose rules of quoting and comments hold.
enum class Syntax : std::uint8_t {
  kMySql,     // `name`, 'text' and "text" with backslash escapes, # and /*! run */ comments
  kPostgres,  // "name", 'text', E'text', $tag$text$tag$, nested comments
  kCalcite,   // a transform's expressions: `name`, 'text' and "text" without escapes, // comments
};

// A longer token is read to its end, but only this much of its text is kept.
inline constexpr std::size_t kMaxTokenBytes = std::size_t{64} << 10;

struct Token {
  enum class Kind : std::uint8_t {
    kEnd,
    kWord,        // a keyword or a bare name, as written
    kQuotedName,  // `text` is without the quotes and escapes, as for a string
    kString,
    kNumber,     // without a sign
    kSymbol,     // one character, or one of <= >= <> != || ::
    kDelimiter,  // the end of a statement
    kComment,    // without its marks
    kUnclosed,   // a string, quoted name or comment that the input ends in
  };

  // Whether it is that keyword, in any letter case, or that symbol.
  bool is(std::string_view spelling) const {
    return text.size() == spelling.size() && (kind == Kind::kWord || kind == Kind::kSymbol) &&
           equal_ignoring_case(text, spelling);
  }
  bool is_name() const { return kind == Kind::kWord || kind == Kind::kQuotedName; }

  Kind kind = Kind::kEnd;
  std::string text;  // the input's own bytes, which need not be UTF-8
  char quote = 0;    // the mark that opened a string or a quoted name
  int line = 0;
  std::uint64_t begin = 0;  // offsets into the input
  std::uint64_t end = 0;
};

}  // namespace route_router::sqltext

// Splits SQL text into tokens, so that nothing inside a string or a comment is taken for SQL. It is
// written by hand: Debian has no parser for MySQL's DDL, and libpg_query's symbols are the server's
// own. No input makes it fail; the caller decides what an unclosed string means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace route_router::sqltext {

// The bytes of a stream or a string, read through a window. A dump of any size takes only the
// window's memory.
class Input {
 public:
  // Both are borrowed.
  explicit Input(std::istream& stream) : stream_(&stream) {}
  explicit Input(std::string_view text) : window_(text) {}
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  // What comes next: at least `size` bytes, unless the input ends first. The view lasts until the
  // next look ahead. Throws Error if the stream cannot be read.
  std::string_view ahead(std::size_t size = 1) {
    if (window_.size() < size && stream_ != nullptr) refill(size);
    return window_;
  }

  bool at_end() { return ahead().empty(); }
  bool starts_with(std::string_view text) { return ahead(text.size()).starts_with(text); }

  // NUL past the end.
  char peek(std::size_t distance = 0) {
    return ahead(distance + 1).size() > distance ? window_[distance] : '\0';
  }

  // Moves past bytes that have been looked at.
  void skip(std::size_t count);
  // The same, and quicker, for one or more bytes of which none ends a line.
  void skip_within_line(std::size_t count) {
    window_.remove_prefix(count);
    offset_ += count;
    after_return_ = false;
  }

  // Moves past the next line end, and gives the line without it, cut after `most` bytes.
  std::string take_line(std::size_t most);

  int line() const { return line_; }
  std::uint64_t offset() const { return offset_; }

 private:
  void refill(std::size_t size);

  std::istream* stream_ = nullptr;  // null once it has ended
  std::string buffer_;
  std::string_view window_;
  std::uint64_t offset_ = 0;
  int line_ = 1;
  bool after_return_ = false;  // the last byte was a carriage return
};

// Whose rules of quoting and comments hold.
enum class Syntax : std::uint8_t {
  kMySql,     // `name`, 'text' and "text" with backslash escapes, # and /*! run */ comments
  kPostgres,  // "name", 'text', E'text', $tag$text$tag$, nested comments
  kCalcite,   // a transform's expressions: `name`, 'text' and "text" without escapes, // comments
};

// A longer token is read to its end, but only this much of its text is kept.
inline constexpr std::size_t kMaxTokenBytes = std::size_t{64} << 10;

// One word, name, literal or symbol.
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
    return text.size() == spelling.size() && starts_like(spelling) &&
           (kind == Kind::kWord || kind == Kind::kSymbol) &&
           (text.size() == 1 || equal_ignoring_case(text, spelling));
  }
  // A parser tries many keywords on each token, and the first letter rules out most.
  bool starts_like(std::string_view spelling) const {
    return !spelling.empty() && ascii_lower(text[0]) == ascii_lower(spelling[0]);
  }
  bool is_name() const { return kind == Kind::kWord || kind == Kind::kQuotedName; }

  Kind kind = Kind::kEnd;
  std::string text;  // the input's own bytes, which need not be UTF-8
  char quote = 0;    // the mark that opened a string or a quoted name
  int line = 0;
  std::uint64_t begin = 0;  // offsets into the input
  std::uint64_t end = 0;
};

class Tokenizer {
 public:
  // What the statements of a script can change about the text that follows them.
  struct Settings {
    std::string delimiter = ";";     // not empty
    bool backslash_escapes = false;  // in a plain string
    // Bytes for which this holds begin a character whose second byte may look like a backslash.
    bool (*is_lead_byte)(unsigned char) = nullptr;
  };

  // The input is borrowed, and may be read directly between two tokens.
  Tokenizer(Input& input, Syntax syntax);

  // Overwrites the token, whose memory is used again. At the end it gives kEnd every time.
  void next(Token& token);

  Settings settings;

 private:
  void skip_blanks();
  bool at_delimiter();
  void take(Token& token, std::size_t count);
  Token::Kind read(Token& token);
  std::size_t line_comment_mark();
  Token::Kind read_block_comment(Token& token);
  Token::Kind read_quoted(Token& token, Token::Kind kind, bool escapes);
  std::string dollar_tag();
  Token::Kind read_dollar_quoted(Token& token, const std::string& tag);
  Token::Kind read_word_or_number(Token& token);
  template <bool (*belongs)(char)>
  void take_while(Token& token);

  Input& input_;
  Syntax syntax_;
  bool in_run_comment_ = false;  // within MySQL's /*! ... */, whose text the server runs
};

// All the tokens of a short text but its comments. The last is kEnd.
std::vector<Token> tokenize(std::string_view text, Syntax syntax);

}  // namespace route_router::sqltext

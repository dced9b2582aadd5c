// Splits SQL text into tokens, so that nothing inside a string or a comment is taken for SQL. It is
// written by hand: Debian has no parser for MySQL's DDL, and libpg_query's symbols are the server's
// own. No input makes it fail; the caller decides what an unclosed string means.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/sqltext/input.h"
#include "base/sqltext/token.h"

namespace route_router::sqltext {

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
  void take_while(Token& token, bool (*belongs)(char));

  Input& input_;
  Syntax syntax_;
  bool in_run_comment_ = false;  // within MySQL's /*! ... */, whose text the server runs
};

// All the tokens of a short text but its comments. The last is kEnd.
std::vector<Token> tokenize(std::string_view text, Syntax syntax);

}  // namespace route_router::sqltext

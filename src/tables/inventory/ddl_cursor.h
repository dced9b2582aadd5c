// Walks over the tokens of one SQL statement, or of a part of it. The parsers in the other ddl_
// files are written with it.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/sqltext/tokenizer.h"

namespace route_router::inventory {

// Ends the reading of one statement. The reason may quote names, but never a value.
struct NotUnderstood {
  std::string reason;
};

// A phrase is keywords or symbols with a space between them: "PRIMARY KEY".
using Phrases = std::initializer_list<std::string_view>;

class Cursor {
 public:
  // Copies are cheap, and are the way to look ahead.
  Cursor(std::span<const sqltext::Token> tokens, sqltext::Syntax syntax, int line)
      : tokens_(tokens), syntax_(syntax), line_(line) {}

  bool is_postgres() const { return syntax_ == sqltext::Syntax::kPostgres; }
  bool done() const { return tokens_.empty(); }
  // Past the last token, one of the kind kEnd.
  const sqltext::Token& peek(std::size_t distance = 0) const;

  bool at(std::string_view phrase) const { return may_be_at(phrase) && length_of(phrase) > 0; }
  bool at_any(Phrases phrases) const { return length_of_any(phrases) > 0; }
  // These move past the phrase, if it comes next.
  bool accept(std::string_view phrase) { return may_be_at(phrase) && pass(length_of(phrase)); }
  bool accept_any(Phrases phrases) { return pass(length_of_any(phrases)); }
  void expect(std::string_view phrase);
  void expect_end() const;

  const sqltext::Token& take();
  // Moves past one token, or past all that a bracket encloses.
  void skip();
  // Skips until the phrase comes next, or to the end. True if it was found.
  bool skip_to(std::string_view phrase);
  // Takes "( ... )" and gives what is inside.
  Cursor group();
  // What stands before `later`, a copy of this cursor that has moved on.
  Cursor up_to(const Cursor& later) const {
    return {tokens_.first(tokens_.size() - later.tokens_.size()), syntax_, line_};
  }
  // What is left, split at the commas that are outside brackets.
  std::vector<Cursor> items() const;

  // A name as the server stores it. Throws Error if it is not UTF-8.
  std::string name();
  // Names with dots between them.
  std::vector<std::string> dotted_name();

  [[noreturn]] void fail() const;

 private:
  bool may_be_at(std::string_view phrase) const {
    return !done() && tokens_[0].starts_like(phrase);
  }
  // The number of the phrase's tokens, or 0 if it does not come next.
  std::size_t length_of(std::string_view phrase) const;
  std::size_t length_of_any(Phrases phrases) const;
  // False if `count` is 0.
  bool pass(std::size_t count);

  std::span<const sqltext::Token> tokens_;
  sqltext::Syntax syntax_;
  int line_;  // of the last token taken
};

// What may stand between CREATE or ALTER and the kind of object.
struct Modifiers {
  bool or_replace = false;
  bool temporary = false;
  bool unlogged = false;
};
Modifiers read_modifiers(Cursor& cursor);

}  // namespace route_router::inventory

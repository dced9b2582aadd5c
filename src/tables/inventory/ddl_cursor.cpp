#include "tables/inventory/ddl_cursor.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/file_errors.h"

namespace route_router::inventory {

using sqltext::Token;

namespace {

// As in DDL that was pasted from a web page. A server takes such a space for a letter.
bool has_odd_space(const Token& token) {
  return token.kind == Token::Kind::kWord &&
         (contains(token.text, "\u00A0") || contains(token.text, "\u3000"));
}

}  // namespace

const Token& Cursor::peek(std::size_t distance) const {
  static const Token kPastTheEnd;
  return distance < tokens_.size() ? tokens_[distance] : kPastTheEnd;
}

std::size_t Cursor::length_of(std::string_view phrase) const {
  for (std::size_t length = 0; length < tokens_.size(); ++length) {
    const Token& token = tokens_[length];
    const std::size_t size = token.text.size();
    if (size > phrase.size() || (size < phrase.size() && phrase[size] != ' ') ||
        !token.is(phrase.substr(0, size))) {
      break;
    }
    if (size == phrase.size()) return length + 1;
    phrase.remove_prefix(size + 1);
  }
  return 0;
}

std::size_t Cursor::length_of_any(Phrases phrases) const {
  for (const std::string_view phrase : phrases) {
    if (const std::size_t length = may_be_at(phrase) ? length_of(phrase) : 0) return length;
  }
  return 0;
}

bool Cursor::pass(std::size_t count) {
  if (count == 0) return false;
  poll_interrupt();
  line_ = tokens_[count - 1].line;
  tokens_ = tokens_.subspan(count);
  return true;
}

void Cursor::expect(std::string_view phrase) {
  if (!accept(phrase)) fail();
}

void Cursor::expect_end() const {
  if (!done()) fail();
}

const Token& Cursor::take() {
  if (done()) fail();
  const Token& token = tokens_.front();
  pass(1);
  return token;
}

void Cursor::skip() {
  std::size_t depth = 0;
  do {
    const Token& token = take();
    if (token.kind != Token::Kind::kSymbol) continue;
    const char symbol = token.text.front();
    if (symbol == '(' || symbol == '[') ++depth;
    if ((symbol == ')' || symbol == ']') && depth-- == 0) {
      throw NotUnderstood{fmt::format("the bracket on line {} closes nothing", line_)};
    }
  } while (depth > 0);
}

bool Cursor::skip_to(std::string_view phrase) {
  while (!done() && !at(phrase)) skip();
  return !done();
}

Cursor Cursor::group() {
  if (!at("(")) fail();
  const std::span<const Token> before = tokens_;
  skip();
  return {before.subspan(1, before.size() - tokens_.size() - 2), syntax_, before.front().line};
}

std::vector<Cursor> Cursor::items() const {
  std::vector<Cursor> items;
  Cursor rest = *this;
  for (bool more = !done(); more; more = rest.accept(",")) {
    const Cursor item = rest;
    rest.skip_to(",");
    items.push_back(item.up_to(rest));
  }
  return items;
}

std::string Cursor::name() {
  constexpr std::size_t kLongestMySqlName = 64 * 4;
  constexpr std::size_t kLongestPostgresName = 63;
  // Under ANSI_QUOTES, MySQL has names in double quotes.
  const Token& token = peek();
  if ((!token.is_name() && token.quote != '"') || token.text.empty() || has_odd_space(token))
    fail();
  if (!is_postgres() && token.text.size() > kLongestMySqlName) {
    throw NotUnderstood{fmt::format("a name on line {} is too long for MySQL", token.line)};
  }
  std::string_view text = take().text;
  if (is_postgres() && text.size() > kLongestPostgresName) {
    // PostgreSQL cuts a long name short, between two characters.
    std::size_t size = kLongestPostgresName;
    while (size > 1 && (text[size] & 0xC0) == 0x80) --size;
    text = text.substr(0, size);
  }
  if (valid_utf8_prefix(text) < text.size()) throw not_utf8(token.line);
  return is_postgres() && token.kind == Token::Kind::kWord ? ascii_lower(text) : std::string(text);
}

std::vector<std::string> Cursor::dotted_name() {
  std::vector<std::string> parts = {name()};
  while (accept(".")) parts.push_back(name());
  return parts;
}

void Cursor::fail() const {
  if (done()) throw NotUnderstood{fmt::format("something is missing on line {}", line_)};
  const Token& token = peek();
  if (has_odd_space(token)) {
    throw NotUnderstood{fmt::format("line {} has a non-breaking or full-width space", token.line)};
  }
  const bool can_show = (token.is_name() || token.kind == Token::Kind::kSymbol) &&
                        valid_utf8_prefix(token.text) == token.text.size();
  throw NotUnderstood{fmt::format("{} on line {} is not understood",
                                  can_show ? quote(token.text) : "a value", token.line)};
}

Modifiers read_modifiers(Cursor& cursor) {
  Modifiers modifiers;
  for (;;) {
    if (cursor.accept("OR REPLACE")) {
      modifiers.or_replace = true;
    } else if (cursor.accept_any({"TEMPORARY", "TEMP"})) {
      modifiers.temporary = true;
    } else if (cursor.accept("UNLOGGED")) {
      modifiers.unlogged = true;
    } else if (cursor.accept_any({"DEFINER =", "ALGORITHM =", "SQL SECURITY"})) {
      while (!cursor.done() &&
             !cursor.at_any({"VIEW", "FUNCTION", "PROCEDURE", "TRIGGER", "EVENT", "PACKAGE"})) {
        cursor.take();
      }
    } else if (!cursor.accept_any({"GLOBAL", "LOCAL", "MATERIALIZED", "RECURSIVE", "ONLINE",
                                   "IGNORE", "CONSTRAINT"}) &&
               (cursor.is_postgres() || !cursor.accept("AGGREGATE"))) {
      return modifiers;
    }
  }
}

}  // namespace route_router::inventory

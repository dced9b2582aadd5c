#include "base/sqltext/tokenizer.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"

namespace route_router::sqltext {

// A line ends at LF, at CR LF, or at a lone CR.
void Input::skip(std::size_t count) {
  poll_interrupt();
  count = std::min(count, window_.size());
  for (const char *at = window_.data(), *end = at + count; at != end; ++at) {
    if ((*at == '\r' || (*at == '\n' && !after_return_)) && line_ < INT_MAX) ++line_;
    after_return_ = *at == '\r';
  }
  window_.remove_prefix(count);
  offset_ += count;
}

std::string Input::take_line(std::size_t most) {
  std::string line;
  while (!at_end()) {
    std::size_t size = 0;
    const char* bytes = window_.data();
    const std::size_t available = window_.size();
    while (size < available && bytes[size] != '\n' && bytes[size] != '\r') ++size;
    line.append(bytes, std::min(size, most - line.size()));
    skip(size);
    if (size < available) break;
  }
  skip(starts_with("\r\n") ? 2 : 1);
  return line;
}

void Input::refill(std::size_t size) {
  constexpr std::size_t kBlockBytes = std::size_t{64} << 10;
  buffer_.erase(0, buffer_.size() - window_.size());
  const std::size_t kept = buffer_.size();
  buffer_.resize(std::max(size, kBlockBytes));
  stream_->read(buffer_.data() + kept, static_cast<std::streamsize>(buffer_.size() - kept));
  if (stream_->bad()) throw Error(ErrorKind::kInvalidValue, "the file cannot be read");
  buffer_.resize(kept + static_cast<std::size_t>(stream_->gcount()));
  if (!stream_->good()) stream_ = nullptr;
  window_ = buffer_;
}

namespace {

using Kind = Token::Kind;

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_decimal(char c) { return c >= '0' && c <= '9'; }
bool is_word_byte(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= 0x80 || is_ascii_alnum(byte) || c == '_' || c == '$';
}

void keep(Token& token, std::string_view text) {
  token.text.append(text.substr(0, kMaxTokenBytes - token.text.size()));
}

char unescape(char c) {
  constexpr std::string_view kLetters = "0bnrt";
  constexpr char kMeanings[] = {'\0', '\b', '\n', '\r', '\t'};
  const std::size_t found = kLetters.find(c);
  return found == std::string_view::npos ? c : kMeanings[found];
}

}  // namespace

Tokenizer::Tokenizer(Input& input, Syntax syntax) : input_(input), syntax_(syntax) {
  settings.backslash_escapes = syntax == Syntax::kMySql;
}

void Tokenizer::next(Token& token) {
  poll_interrupt();
  skip_blanks();
  token.text.clear();
  token.quote = 0;
  token.line = input_.line();
  token.begin = input_.offset();
  token.kind = read(token);
  token.end = input_.offset();
}

// Also the BOM of a joined file, and the marks around a comment that MySQL runs.
void Tokenizer::skip_blanks() {
  for (;;) {
    const char c = input_.peek();
    if (c == ' ') {
      poll_interrupt();
      input_.skip_within_line(1);
    } else if (is_blank(c)) {
      input_.skip(1);
    } else if (c == '\xEF' && input_.starts_with("\uFEFF")) {
      input_.skip(3);
    } else if (c == '*' && in_run_comment_ && input_.peek(1) == '/') {
      input_.skip(2);
      in_run_comment_ = false;
    } else if (c == '/' && syntax_ == Syntax::kMySql &&
               (input_.starts_with("/*!") || input_.starts_with("/*M!"))) {
      const std::size_t mark = input_.peek(2) == 'M' ? 4 : 3;
      // No server has this version: mariadb-dump hides commands for its client so.
      if (input_.ahead(mark + 6).substr(mark, 6) == "999999") return;
      input_.skip(mark);
      while (is_decimal(input_.peek())) input_.skip(1);
      in_run_comment_ = true;
    } else {
      return;
    }
  }
}

bool Tokenizer::at_delimiter() {
  return input_.peek() == settings.delimiter.front() && input_.starts_with(settings.delimiter);
}

void Tokenizer::take(Token& token, std::size_t count) {
  keep(token, input_.ahead(count).substr(0, count));
  input_.skip(count);
}

Kind Tokenizer::read(Token& token) {
  if (input_.at_end()) return std::exchange(in_run_comment_, false) ? Kind::kUnclosed : Kind::kEnd;
  if (at_delimiter()) {
    take(token, settings.delimiter.size());
    return Kind::kDelimiter;
  }
  const char c = input_.peek();
  const bool postgres = syntax_ == Syntax::kPostgres;
  if (c == (postgres ? '"' : '`')) return read_quoted(token, Kind::kQuotedName, false);
  if (c == '\'' || c == '"') return read_quoted(token, Kind::kString, settings.backslash_escapes);
  if (postgres && ascii_lower(c) == 'e' && input_.peek(1) == '\'') {
    input_.skip(1);
    return read_quoted(token, Kind::kString, true);
  }
  if (postgres && c == '$') {
    if (const std::string tag = dollar_tag(); !tag.empty()) return read_dollar_quoted(token, tag);
  }
  if (is_ascii_letter(c)) {
    take_while<is_word_byte>(token);
    return Kind::kWord;
  }
  if (is_word_byte(c) || (c == '.' && syntax_ != Syntax::kMySql && is_decimal(input_.peek(1)))) {
    return read_word_or_number(token);
  }
  if (const std::size_t mark = line_comment_mark()) {
    input_.skip(mark);
    token.text = input_.take_line(kMaxTokenBytes);
    return Kind::kComment;
  }
  const char second = input_.peek(1);
  if (c == '/' && second == '*') return read_block_comment(token);
  const bool is_pair = (second == '=' && (c == '<' || c == '>' || c == '!')) ||
                       (c == '<' && second == '>') || (second == c && (c == '|' || c == ':'));
  token.text += c;
  if (is_pair) token.text += second;
  input_.skip_within_line(token.text.size());
  return Kind::kSymbol;
}

// The length of the mark, or 0. MySQL wants a blank after "--", so that 1--1 is a sum.
std::size_t Tokenizer::line_comment_mark() {
  const char c = input_.peek();
  if (c == '#') return syntax_ == Syntax::kMySql ? 1 : 0;
  if (c == '/') return syntax_ == Syntax::kCalcite && input_.peek(1) == '/' ? 2 : 0;
  if (c != '-' || input_.peek(1) != '-') return 0;
  return syntax_ != Syntax::kMySql || static_cast<unsigned char>(input_.peek(2)) <= ' ' ? 2 : 0;
}

Kind Tokenizer::read_block_comment(Token& token) {
  input_.skip(2);
  for (std::size_t depth = 1; !input_.at_end();) {
    if (input_.starts_with("*/")) {
      input_.skip(2);
      if (--depth == 0) return Kind::kComment;
    } else if (syntax_ == Syntax::kPostgres && input_.starts_with("/*")) {
      input_.skip(2);
      ++depth;
    } else {
      take(token, 1);
    }
  }
  return Kind::kUnclosed;
}

Kind Tokenizer::read_quoted(Token& token, Kind kind, bool escapes) {
  const char mark = token.quote = input_.peek();
  input_.skip_within_line(1);
  const auto is_lead = [this](char c) {
    return settings.is_lead_byte != nullptr && settings.is_lead_byte(static_cast<unsigned char>(c));
  };
  const auto is_special = [&](char c) { return c == mark || (escapes && c == '\\') || is_lead(c); };
  while (!input_.at_end()) {
    const std::string_view window = input_.ahead();
    const std::size_t plain = std::ranges::find_if(window, is_special) - window.begin();
    const char c = window.front();
    if (plain > 0) {
      take(token, plain);
    } else if (is_lead(c)) {
      take(token, input_.peek(1) == '\'' ? 1 : 2);
    } else if (c == mark && input_.peek(1) != mark) {
      input_.skip_within_line(1);
      return kind;
    } else {
      const char meant = unescape(input_.peek(1));
      keep(token, {&meant, 1});
      input_.skip(2);
    }
  }
  return Kind::kUnclosed;
}

// "$$" or "$tag$" if that comes next, or else nothing.
std::string Tokenizer::dollar_tag() {
  constexpr std::size_t kLongestTag = 256;
  if (is_decimal(input_.peek(1))) return {};
  for (std::size_t at = 1; at < kLongestTag && is_word_byte(input_.peek(at)); ++at) {
    if (input_.peek(at) == '$') return std::string(input_.ahead().substr(0, at + 1));
  }
  return {};
}

Kind Tokenizer::read_dollar_quoted(Token& token, const std::string& tag) {
  token.quote = '$';
  input_.skip(tag.size());
  while (!input_.at_end()) {
    if (input_.starts_with(tag)) {
      input_.skip(tag.size());
      return Kind::kString;
    }
    take(token, std::min(input_.ahead().find('$', 1), input_.ahead().size()));
  }
  return Kind::kUnclosed;
}

// A delimiter such as $$ ends a word.
template <bool (*belongs)(char)>
void Tokenizer::take_while(Token& token) {
  const char stop = settings.delimiter.front();
  while (belongs(input_.peek()) && !at_delimiter()) {
    const std::string_view window = input_.ahead();
    std::size_t size = 1;
    while (size < window.size() && window[size] != stop && belongs(window[size])) ++size;
    poll_interrupt();
    keep(token, window.substr(0, size));
    input_.skip_within_line(size);
  }
}

// In MySQL a name may start with digits.
Kind Tokenizer::read_word_or_number(Token& token) {
  take_while<is_decimal>(token);
  if (input_.peek() == '.') {
    take(token, 1);
    take_while<is_decimal>(token);
  }
  if (!token.text.empty() && ascii_lower(input_.peek()) == 'e') {
    const std::size_t mark = input_.peek(1) == '+' || input_.peek(1) == '-' ? 2 : 1;
    if (is_decimal(input_.peek(mark))) {
      take(token, mark);
      take_while<is_decimal>(token);
    }
  }
  const std::uint64_t number_end = input_.offset();
  take_while<is_word_byte>(token);
  return input_.offset() == number_end ? Kind::kNumber : Kind::kWord;
}

std::vector<Token> tokenize(std::string_view text, Syntax syntax) {
  Input input(text);
  Tokenizer tokenizer(input, syntax);
  std::vector<Token> tokens;
  for (Token token; tokens.empty() || tokens.back().kind != Kind::kEnd;) {
    tokenizer.next(token);
    if (token.kind != Kind::kComment) tokens.push_back(token);
  }
  return tokens;
}

}  // namespace route_router::sqltext

#include "regex/scanner.h"

#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "regex/unicode.h"

namespace route_router::regex {

Scanner::Scanner(std::string_view regex) : size_(regex.size()) {
  chars_.reserve(regex.size());
  bool quoting = false;
  bool first_quoted = false;
  for (std::size_t at = 0; at < regex.size();) {
    poll_interrupt();
    if (regex.substr(at).starts_with(quoting ? "\\E" : "\\Q")) {
      first_quoted = quoting = !quoting;
      at += 2;
      continue;
    }
    auto begin = static_cast<std::uint32_t>(at);
    char32_t c = next_char(regex, at);
    Span span{begin, static_cast<std::uint32_t>(at)};
    if (quoting && first_quoted && is_digit(c)) {
      // As \x3N, the digit cannot extend an escape that stands before the quotation.
      for (char32_t prefix : {'\\', 'x', '3'}) chars_.push_back({prefix, span});
    } else if (quoting && c < 0x80 && !is_ascii_alnum(c)) {
      chars_.push_back({'\\', span});
    }
    chars_.push_back({c, span});
    first_quoted = false;
    if (!quoting && c == '\\' && at < regex.size()) {
      c = next_char(regex, at);
      chars_.push_back({c, {span.end, static_cast<std::uint32_t>(at)}});
    }
  }
}

char32_t Scanner::peek() {
  poll_interrupt();
  while (flags.comments) {
    char32_t c = peek_raw();
    if (c == '#') {
      const CharSet& ends = line_breaks(flags.unix_lines);
      while (peek_raw() != kEnd && peek_raw() != 0 && !ends.contains(peek_raw())) ++at_;
    } else if (c == ' ' || (c >= '\t' && c <= '\r')) {
      ++at_;
    } else {
      break;
    }
  }
  return peek_raw();
}

char32_t Scanner::take() {
  peek();
  return take_raw();
}

bool Scanner::accept(char32_t c) {
  if (peek() != c) return false;
  ++at_;
  return true;
}

char32_t Scanner::peek_raw(std::size_t ahead) const {
  return at_ + ahead < chars_.size() ? chars_[at_ + ahead].value : kEnd;
}

char32_t Scanner::take_raw() { return at_ < chars_.size() ? chars_[at_++].value : kEnd; }

std::uint32_t Scanner::offset() const {
  return at_ < chars_.size() ? chars_[at_].span.begin : size_;
}

void Scanner::fail(std::string message, std::size_t offset) {
  throw PatternError(ErrorKind::kInvalidPattern, std::move(message), offset);
}

void Scanner::refuse(std::string construct, std::size_t offset) {
  if (!refusal_) refusal_.emplace(ErrorKind::kUnsupported, std::move(construct), offset);
}

void Scanner::finish() const {
  if (refusal_) throw PatternError(*refusal_);
}

void Scanner::spend(const CharSet& set) {
  ranges_ += set.ranges().size();
  if (ranges_ > kMaxPatternRanges) {
    throw PatternError(ErrorKind::kLimit, "too many character classes", offset());
  }
}

void Scanner::check_depth(int depth) const {
  if (depth > kMaxGroupDepth) {
    throw PatternError(ErrorKind::kLimit,
                       fmt::format("groups or classes nested more than {} deep", kMaxGroupDepth),
                       offset());
  }
}

}  // namespace route_router::regex

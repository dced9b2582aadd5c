#include "regex/scanner.h"

#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"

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

namespace {

// The next character as a digit of that base, taken only if it is one.
std::optional<char32_t> accept_digit(Scanner& in, char32_t base) {
  char32_t c = in.peek();
  char32_t value = is_digit(c) ? c - '0' : is_ascii_letter(c) ? (c | 0x20) - 'a' + 10 : base;
  if (value >= base) return std::nullopt;
  in.take();
  return value;
}

char32_t read_hex(Scanner& in, int digits, std::size_t start) {
  char32_t value = 0;
  for (int i = 0; i < digits; ++i) {
    auto digit = accept_digit(in, 16);
    if (!digit) Scanner::fail("invalid hexadecimal escape", start);
    value = value * 16 + *digit;
  }
  return value;
}

char32_t read_braced_hex(Scanner& in, std::size_t start) {
  char32_t value = read_hex(in, 1, start);
  while (!in.accept('}')) {
    value = value * 16 + read_hex(in, 1, start);
    if (value > kMaxChar) Scanner::fail("code point beyond U+10FFFF", start);
  }
  return value;
}

char32_t read_utf16(Scanner& in, std::size_t start) {
  char32_t high = read_hex(in, 4, start);
  if (high < 0xD800 || high > 0xDBFF) return high;
  std::size_t after = in.mark();
  if (in.accept('\\') && in.accept('u')) {
    char32_t low = read_hex(in, 4, start);
    if (low >= 0xDC00 && low <= 0xDFFF) return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
  }
  in.rewind(after);
  return high;
}

char32_t read_octal(Scanner& in, std::size_t start) {
  auto first = accept_digit(in, 8);
  if (!first) Scanner::fail("invalid octal escape", start);
  char32_t value = *first;
  for (int more = value <= 3 ? 2 : 1; more > 0; --more) {
    auto digit = accept_digit(in, 8);
    if (!digit) break;
    value = value * 8 + *digit;
  }
  return value;
}

// After an opening brace: the text up to the closing one.
std::string read_braced(Scanner& in, std::size_t start) {
  if (in.flags.comments) {
    std::size_t first = in.mark();
    char32_t c = 0;
    while ((c = in.take_raw()) != '}' && c != kEnd && c != '#') continue;
    if (c == '#') in.refuse("comment inside an escape", start);
    in.rewind(first);
    in.peek();
  }
  std::string text;
  for (char32_t c = 0; (c = in.take_raw()) != '}'; append_char(text, c)) {
    if (c == kEnd) Scanner::fail("unclosed brace", start);
  }
  return text;
}

CharSet read_property(Scanner& in, std::size_t start) {
  std::string name;
  if (in.accept('{')) {
    name = read_braced(in, start);
  } else if (in.peek() != kEnd) {
    append_char(name, in.take());
  }
  Property property = find_property(name, in.flags);
  in.uses_unicode_data = true;
  if (property.set != nullptr) return *property.set;
  if (!property.doubtful) Scanner::fail("unknown character property " + quote(name), start);
  in.refuse("character property " + quote(name), start);
  return {};
}

// A character of a class. Next to a hyphen, \v is the vertical tab rather than a class.
char32_t read_member(Scanner& in) {
  if (in.peek() != '\\') return in.take();
  if (in.peek_raw(1) != 'v') return read_char_escape(in);
  in.rewind(in.mark() + 2);
  return '\v';
}

// A character, a range or a class escape.
CharSet read_item(Scanner& in) {
  std::size_t start = in.offset();
  if (in.peek() == '\\' && !(in.peek_raw(1) == 'v' && in.peek_raw(2) == '-')) {
    if (auto set = read_class_escape(in)) return std::move(*set);
  }
  Range range{};
  range.first = range.last = read_member(in);
  bool is_range = in.peek() == '-' && in.peek_raw(1) != '[' && in.peek_raw(1) != ']';
  if (is_range) {
    in.take();
    range.last = read_member(in);
    if (range.last < range.first) Scanner::fail("character range out of order", start);
    if (range.last == kEnd) return {};
  }
  if (!in.flags.ignore_case) return {range};
  if (!in.flags.unicode_case) return fold_range(range, false);
  in.uses_unicode_data = true;
  return is_range ? fold_range(range, true) : fold_char(range.first, false);
}

CharSet read_members(Scanner& in, int depth, std::size_t start);

// What stands to the right of `&&`: bracketed classes, then perhaps the rest of this class.
CharSet read_operand(Scanner& in, int depth, std::size_t start) {
  if (in.peek() == ']' || in.peek() == '&') in.refuse("\"&&\" with nothing after it", in.offset());
  CharSet result;
  while (in.peek() != ']' && in.peek() != '&') {
    result =
        result | (in.peek() == '[' ? read_class(in, depth) : read_members(in, depth + 1, start));
    in.spend(result);
  }
  return result;
}

// Reads up to, but not including, the closing bracket, which is a member if it comes first.
CharSet read_members(Scanner& in, int depth, std::size_t start) {
  in.check_depth(depth);
  std::vector<Range> ranges;
  bool intersected = false;
  for (bool first = true; first || in.peek() != ']'; first = false) {
    if (in.peek() == kEnd) Scanner::fail("unclosed character class", start);
    std::size_t item = in.mark();
    CharSet set;
    if (in.accept('&') && in.accept('&')) {
      set = read_operand(in, depth, start);
      if (!first) set = set & CharSet(std::exchange(ranges, {}));
      intersected = true;
    } else {
      bool spaced = in.mark() > item + 1;
      in.rewind(item);
      if (spaced || intersected) in.refuse("ambiguous \"&\" in a character class", in.offset());
      set = in.peek() == '[' ? read_class(in, depth) : read_item(in);
    }
    in.spend(set);
    ranges.insert(ranges.end(), set.ranges().begin(), set.ranges().end());
  }
  return CharSet(std::move(ranges));
}

}  // namespace

std::optional<CharSet> read_class_escape(Scanner& in) {
  std::size_t start = in.offset();
  char32_t letter = in.peek_raw(1);
  std::optional<CharSet> set = shorthand_class(letter, in.flags);
  if (!set && letter != 'p' && letter != 'P') return std::nullopt;
  in.rewind(in.mark() + 2);
  in.uses_unicode_data |= in.flags.unicode_classes;
  if (set) return set;
  return letter == 'p' ? read_property(in, start) : ~read_property(in, start);
}

char32_t read_char_escape(Scanner& in) {
  std::size_t start = in.offset();
  in.take_raw();
  char32_t c = in.take_raw();
  constexpr std::u32string_view kLetters = U"aefnrt";
  if (std::size_t i = kLetters.find(c); i != kLetters.npos) return U"\a\033\f\n\r\t"[i];
  switch (c) {
    case kEnd:
      Scanner::fail("backslash with nothing after it", start);
    case '0':
      return read_octal(in, start);
    case 'x':
      return in.accept('{') ? read_braced_hex(in, start) : read_hex(in, 2, start);
    case 'u':
      return read_utf16(in, start);
    case 'c':
      if (in.peek() == kEnd) Scanner::fail("\\c with nothing after it", start);
      return in.take() ^ 64;
    case 'N':
      if (!in.accept('{')) break;
      read_braced(in, start);
      in.refuse("named character \\N{...}", start);
      in.finish();  // at once, since a range's order depends on the character
      break;
    default:
      if (!is_ascii_alnum(c)) return c;
  }
  Scanner::fail(fmt::format("invalid escape \\{}", static_cast<char>(c)), start);
}

CharSet read_class(Scanner& in, int depth) {
  std::size_t start = in.offset();
  in.take();
  bool negated = in.peek_raw() == '^' && in.accept('^');
  CharSet set = read_members(in, depth + 1, start);
  in.take();
  return negated ? ~set : set;
}

}  // namespace route_router::regex

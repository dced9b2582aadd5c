#include "base/text.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>

namespace route_router {

std::string ascii_lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = ascii_lower(c);
  return result;
}

std::string ascii_upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = ascii_upper(c);
  return result;
}

std::string fold_case(std::string_view text) {
  if (is_ascii(text)) return ascii_lower(text);
  std::string folded;
  for (std::size_t at = 0; at < text.size();) {
    append_char(folded, u_tolower(static_cast<UChar32>(next_char(text, at))));
  }
  return folded;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return ascii_lower(x) == ascii_lower(y); });
}

bool is_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return U8_IS_SINGLE(c); });
}

bool is_listed(std::string_view word, std::string_view list, char separator) {
  if (word.empty()) return false;
  for (std::size_t at = 0; (at = list.find(word, at)) != std::string_view::npos; ++at) {
    const bool starts_entry = at == 0 || list[at - 1] == separator;
    if (starts_entry && std::min(list.find(separator, at), list.size()) == at + word.size())
      return true;
  }
  return false;
}

std::size_t valid_utf8_prefix(std::string_view bytes) {
  std::size_t valid = 0;
  for (std::size_t next = 0; next < bytes.size(); valid = next) {
    UChar32 c = 0;
    U8_NEXT(bytes.data(), next, bytes.size(), c);
    if (c <= 0) break;
  }
  return valid;
}

char32_t next_char(std::string_view text, std::size_t& offset) {
  UChar32 c = 0;
  U8_NEXT_OR_FFFD(text.data(), offset, text.size(), c);
  return static_cast<char32_t>(c);
}

void append_char(std::string& text, char32_t c) {
  char bytes[U8_MAX_LENGTH];
  std::size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, c);
  text.append(bytes, length);
}

std::size_t count_chars(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char c) { return !U8_IS_TRAIL(c); });
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::vector<std::string_view> split_as_java(std::string_view text, char separator) {
  std::vector<std::string_view> pieces = split(text, separator);
  while (!text.empty() && !pieces.empty() && pieces.back().empty()) pieces.pop_back();
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string result;
  for (const std::string& piece : pieces) {
    if (&piece != pieces.data()) result += separator;
    result += piece;
  }
  return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string shorten(std::string_view text) {
  constexpr std::size_t kShownChars = 200;
  if (text.size() <= kShownChars) return std::string(text);
  std::size_t end = 0;
  for (std::size_t shown = 0; shown < kShownChars && end < text.size(); ++shown)
    next_char(text, end);
  return std::string(text.substr(0, end)).append(end < text.size() ? "..." : "");
}

std::string quote(std::string_view text) { return fmt::format(R"("{}")", shorten(text)); }

std::string with_commas(std::size_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
  return digits;
}

std::string amount(std::size_t count, std::string_view one, std::string_view many) {
  const std::string start = (count == 0 ? "no" : with_commas(count)) + " ";
  if (count == 1) return start + std::string(one);
  return start + (many.empty() ? std::string(one) + "s" : std::string(many));
}

}  // namespace route_router

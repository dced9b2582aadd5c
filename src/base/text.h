// Small operations on text. All text in the core is valid UTF-8.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace route_router {

constexpr bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }
constexpr bool is_ascii_letter(char32_t c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr bool is_ascii_alnum(char32_t c) { return is_digit(c) || is_ascii_letter(c); }
constexpr char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr char ascii_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }

std::string ascii_lower(std::string_view text);
std::string ascii_upper(std::string_view text);
// The same for texts that differ only in letter case, in any script.
std::string fold_case(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
bool is_ascii(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
inline bool contains(std::string_view text, char c) { return text.find(c) != text.npos; }

inline constexpr std::string_view kDecimalDigits = "0123456789";

// Whether the text has one or more of these characters, and no others.
inline bool consists_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

// Whether the word is one entry of the list.
bool is_listed(std::string_view word, std::string_view list, char separator = ' ');

// How many bytes at the start are valid UTF-8 without a NUL.
std::size_t valid_utf8_prefix(std::string_view bytes);

// Decodes the character at `offset` and moves `offset` past it.
char32_t next_char(std::string_view text, std::size_t& offset);
void append_char(std::string& text, char32_t c);
std::size_t count_chars(std::string_view text);

// Drops characters up to U+0020 from both ends, as Java's String.trim does.
std::string_view trim(std::string_view text);
// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
// As Java's String.split, which drops the empty pieces at the end.
std::vector<std::string_view> split_as_java(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
// `from` is not empty.
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// The text for a message, cut with "..." after 200 characters; and the same in double quotes.
std::string shorten(std::string_view text);
std::string quote(std::string_view text);

// "2,000", in every locale.
std::string with_commas(std::size_t count);
// "no tables", "1 table", "2,000 tables". `many` is for a plural that is not `one` and an s.
std::string amount(std::size_t count, std::string_view one, std::string_view many = {});

}  // namespace route_router

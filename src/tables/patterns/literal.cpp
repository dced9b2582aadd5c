#include "tables/patterns/literal.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::patterns {
namespace {

// "7", or "[0-37]" for "01237".
std::string digit_class(std::string_view digits) {
  if (digits.size() == 1) return std::string(digits);
  std::string text = "[";
  for (std::size_t first = 0, last = 0; first < digits.size(); first = ++last) {
    while (last + 1 < digits.size() && digits[last + 1] == digits[last] + 1) ++last;
    text += digits[first];
    if (last > first + 1) text += '-';
    if (last > first) text += digits[last];
  }
  return text + "]";
}

// Patterns for just these numbers, which are sorted, distinct and of one length. First digits that
// the same rests follow become one class.
std::vector<std::string> fold_numbers(std::span<const std::string_view> numbers) {
  poll_interrupt();
  if (numbers.size() == 1) return {std::string(numbers.front())};
  std::vector<std::pair<std::string, std::string>> branches;  // first digits, and their rest
  for (auto number = numbers.begin(); number != numbers.end();) {
    const char digit = number->front();
    std::vector<std::string_view> rests;
    for (; number != numbers.end() && number->front() == digit; ++number) {
      rests.push_back(number->substr(1));
    }
    std::string rest = any_of(fold_numbers(rests));
    const auto same = std::ranges::find(branches, rest, [](const auto& b) { return b.second; });
    if (same != branches.end()) {
      same->first += digit;
    } else {
      branches.emplace_back(std::string(1, digit), std::move(rest));
    }
  }
  std::vector<std::string> patterns;
  patterns.reserve(branches.size());
  for (const auto& [digits, rest] : branches) patterns.push_back(digit_class(digits) + rest);
  return patterns;
}

}  // namespace

// Flink splits, trims and rewrites a pattern with no regard for backslashes, so the characters that
// it acts on are written in hexadecimal.
std::string literal_name(std::string_view name) {
  std::string typed;
  for (char c : name) {
    if (c == ',' || c == '\\' || static_cast<unsigned char>(c) <= ' ') {
      typed += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
      continue;
    }
    if (contains("^$*+?()[]{}|", {&c, 1})) typed += '\\';
    typed += c;
  }
  // Flink takes "_dot_placeholder_" for a dot, even where a separator supplies an underscore.
  return replace_all(typed, "dot_placeholder", "dot\\x5fplaceholder");
}

std::string any_of(const std::vector<std::string>& choices) {
  return choices.size() == 1 ? choices.front() : fmt::format("({})", join(choices, "|"));
}

std::string any_number(std::vector<std::string_view> numbers) {
  std::ranges::sort(numbers, {},
                    [](std::string_view each) { return std::pair(each.size(), each); });
  std::vector<std::string> choices;
  for (auto first = numbers.begin(), last = first; first != numbers.end(); first = last) {
    while (last != numbers.end() && last->size() == first->size()) ++last;
    for (std::string& choice : fold_numbers({first, last})) choices.push_back(std::move(choice));
  }
  return any_of(choices);
}

}  // namespace route_router::patterns

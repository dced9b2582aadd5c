#include "flink/routing/dialect.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "regex/tree.h"

namespace route_router::routing {
namespace {

Spelled as_typed(std::string_view typed) {
  Spelled result{std::string(typed), std::vector<std::uint32_t>(typed.size() + 1)};
  std::iota(result.origin.begin(), result.origin.end(), 0);
  return result;
}

// `piece` lies within `whole.text`.
Spelled slice(const Spelled& whole, std::string_view piece) {
  auto first = whole.origin.begin() + (piece.data() - whole.text.data());
  return {std::string(piece), {first, first + static_cast<std::ptrdiff_t>(piece.size()) + 1}};
}

Spelled replace(Spelled source, std::string_view from, std::string_view to) {
  if (!contains(source.text, from)) return source;
  Spelled result{replace_all(source.text, from, to), {}};
  result.origin.reserve(result.text.size() + 1);
  std::string_view text = source.text;
  for (std::size_t at = 0; at <= text.size();) {
    poll_interrupt();
    bool hit = text.substr(at).starts_with(from);
    result.origin.insert(result.origin.end(), hit ? to.size() : 1, source.origin[at]);
    at += hit ? from.size() : 1;
  }
  return result;
}

[[noreturn]] void fail(std::string message, std::size_t offset) {
  throw regex::PatternError(ErrorKind::kInvalidPattern, std::move(message), offset);
}

// A backslash protects the next character. Empty pieces are dropped, the rest are trimmed, and a
// protected separator loses its backslash.
std::vector<Spelled> split_unprotected(const Spelled& source, char separator) {
  const char protected_separator[] = {'\\', separator, '\0'};
  std::string_view text = source.text;
  std::vector<Spelled> pieces;
  for (std::size_t begin = 0, at = 0; at <= text.size(); ++at) {
    poll_interrupt();
    if (at == text.size() || text[at] == separator) {
      std::string_view piece = text.substr(begin, at - begin);
      begin = at + 1;
      if (piece.empty()) continue;
      pieces.push_back(replace(slice(source, trim(piece)), protected_separator, {&separator, 1}));
    } else if (text[at] == '\\' && ++at == text.size()) {
      fail("backslash with nothing after it", source.origin[at - 1]);
    }
  }
  return pieces;
}

}  // namespace

Spelled spell_whole_id(std::string_view typed) {
  while (typed.ends_with(',')) typed.remove_suffix(1);
  Spelled joined;
  for (std::string_view piece : split(typed, ',')) {
    poll_interrupt();
    std::size_t comma = piece.data() + piece.size() - typed.data();
    piece = trim(piece);
    joined.text.append(piece) += '|';
    for (const char& c : piece) joined.origin.push_back(&c - typed.data());
    joined.origin.push_back(comma);
  }
  joined.text.pop_back();
  // Flink swaps the dots by way of this very text, so a pattern that holds it is changed too.
  constexpr std::string_view kPlaceholder = "_dot_placeholder_";
  return replace(replace(replace(std::move(joined), "\\.", kPlaceholder), ".", "\\."), kPlaceholder,
                 ".");
}

std::vector<SpelledSelector> spell_parts(std::string_view typed, bool collapse_equal_parts) {
  if (typed.empty()) fail("empty pattern", 0);
  std::vector<SpelledSelector> selectors;
  for (const Spelled& entry : split_unprotected(as_typed(typed), ',')) {
    std::vector<Spelled> parts;
    for (Spelled& part : split_unprotected(entry, '.')) {
      auto equal = [&](const Spelled& earlier) { return earlier.text == part.text; };
      if (collapse_equal_parts && std::any_of(parts.begin(), parts.end(), equal)) continue;
      if (parts.size() == 3) fail("fourth part of a table id", part.origin.front());
      parts.push_back(std::move(part));
    }
    if (parts.empty()) fail("list entry with no table name", entry.origin.front());
    SpelledSelector& selector = selectors.emplace_back();
    for (const Spelled& part : parts) selector.push_back(split_unprotected(part, ','));
  }
  return selectors;
}

}  // namespace route_router::routing

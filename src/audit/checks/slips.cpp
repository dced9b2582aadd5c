#include "audit/checks/slips.h"

#include <algorithm>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "flink/routing/entries.h"

namespace route_router::checks {
namespace {

using routing::Respelling;

constexpr std::size_t kShortestWord = 4;
constexpr std::size_t kShortestLongWord = 5;
constexpr std::size_t kMaxGuessesForWord = 8;

// Each run of semicolons, full-width commas and spaces becomes the list's separator.
std::string with_separator(std::string text, char separator) {
  for (std::string_view mark : {";", "\uFF0C", "\uFF1B", "\u3001", "\n", "\t"}) {
    text = replace_all(text, mark, " ");
  }
  std::string result;
  for (std::string_view piece : split(text, ' ')) {
    if (!piece.empty()) result.append(result.empty() ? 0 : 1, separator).append(piece);
  }
  return result;
}

// `a$b` to `a\$b`.
std::string with_plain_dollars(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool in_name = at + 1 < text.size() && is_name_byte(text[at + 1]);
    if (text[at] == '$' && in_name && !result.ends_with('\\')) result += '\\';
    result += text[at];
  }
  return result;
}

// What stands for the first `count` parts of any id.
std::string any_qualifier(std::size_t count, const ListSyntax& syntax) {
  std::string text;
  for (std::size_t part = 0; part < count; ++part) {
    const bool named = part == 0 && syntax.parts == 3U && !syntax.database.empty();
    text.append(named ? replace_all(syntax.database, "$", "\\$") : "\\.*") += '.';
  }
  return text;
}

// Calls `visit(word)` for each run of letters; and if `joined`, also for runs that "_" joins.
template <typename Visit>
void for_each_word(std::string_view text, bool joined, const Visit& visit) {
  std::size_t compound = 0;  // where the run that "_" joins began
  for (std::size_t at = 0, end = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '[') {
      at = std::min(text.find(']', at), text.size());
    } else if (is_ascii_letter(static_cast<unsigned char>(text[at]))) {
      if (end == 0 || end + 1 != at || text[end] != '_') compound = at;
      end = at;
      while (end < text.size() && is_ascii_letter(static_cast<unsigned char>(text[end]))) ++end;
      visit(text.substr(at, end - at));
      if (joined && compound != at) visit(text.substr(compound, end - compound));
      at = end - 1;
    }
  }
}

// Whether a letter was added, dropped or changed, or two neighbours were swapped.
bool is_one_keystroke_apart(std::string_view a, std::string_view b) {
  if (a.size() < b.size()) std::swap(a, b);
  if (a.size() > b.size() + 1 || a == b) return false;
  const std::size_t at = std::ranges::mismatch(a, b).in1 - a.begin();
  if (a.size() > b.size()) return a.substr(at + 1) == b.substr(at);
  return a.substr(at + 1) == b.substr(at + 1) ||
         (a[at] == b[at + 1] && a[at + 1] == b[at] && a.substr(at + 2) == b.substr(at + 2));
}

}  // namespace

bool is_name_byte(char c) {
  return is_ascii_alnum(c) || c == '_' || c == '-' || static_cast<unsigned char>(c) >= 0x80;
}

std::string without_globs(std::string_view typed) {
  std::string result;
  for (std::size_t at = 0; at < typed.size(); ++at) {
    const bool after_name =
        at > 0 && is_name_byte(typed[at - 1]) && (at < 2 || typed[at - 2] != '\\');
    if (typed[at] == '*' && (at == 0 || after_name)) result += "\\.";
    result += typed[at];
  }
  return result;
}

std::vector<Respelling> guess_syntax(std::string_view entry, std::string_view qualifier,
                                     const ListSyntax& syntax) {
  std::vector<Respelling> guesses;
  // The steps build on one another, and so do their causes.
  Respelling mended{std::string(trim(entry)), ""};
  const auto step = [&](const std::string& pattern, std::string_view cause) {
    return Respelling{routing::mend_equal_parts(pattern, syntax.version),
                      mended.cause + (mended.cause.empty() ? "" : " ") + std::string(cause)};
  };
  const auto apply = [&](const std::string& pattern, std::string_view cause) {
    if (pattern != mended.pattern) mended = guesses.emplace_back(step(pattern, cause));
  };
  std::string unquoted = mended.pattern;
  std::erase_if(unquoted, [](char c) { return c == '`' || c == '"' || c == '\''; });
  apply(unquoted, "Quotes count as part of a name.");
  apply(with_separator(mended.pattern, syntax.separator),
        fmt::format("Only {} separates entries.", quote({&syntax.separator, 1})));
  apply(with_plain_dollars(mended.pattern), R"(A "$" in a name needs a backslash.)");
  apply(replace_all(mended.pattern, "%", "\\.*"), R"("%" is no wildcard; "\.*" is any text.)");
  apply(without_globs(mended.pattern), kGlobCause);
  if (mended.pattern.ends_with('_')) {
    apply(mended.pattern + "\\.*", "A pattern must match the whole name.");
  }

  const std::string& text = mended.pattern;
  const std::size_t given = entries_of(text, syntax.version.dialect).front().separators() + 1;
  const bool is_short = given < syntax.parts.value_or(2);
  const std::size_t missing = is_short ? syntax.parts.value_or(2) - given : 0;
  const char* whole_id = "Each entry is a whole id.";
  if (is_short && given == 1 && !qualifier.empty()) {
    guesses.push_back(step(std::string(qualifier) + text, whole_id));
  }
  if (const auto respelled = routing::respell(text, syntax.version, syntax.parts)) {
    guesses.push_back(step(respelled->pattern, respelled->cause));
  }
  if (is_short) {
    guesses.push_back(step(any_qualifier(missing - 1, syntax) + text + ".\\.*", whole_id));
    guesses.push_back(step(any_qualifier(missing, syntax) + text, whole_id));
  }
  return guesses;
}

void Vocabulary::add(std::string_view id) {
  for_each_word(ascii_lower(id), !only_long_words_,
                [&](std::string_view word) { words_.add(word); });
}

std::vector<Respelling> Vocabulary::guess_spelling(std::string_view entry) {
  std::vector<Respelling> guesses;
  const std::string lower = ascii_lower(entry);
  std::size_t own_name = 0;
  for (const routing::Entry& each : entries_of(entry, routing::Dialect::kParts)) {
    for (const routing::Dot& dot : each.dots) own_name = dot.is_separator() ? dot.end : own_name;
  }
  for_each_word(lower, !only_long_words_, [&](std::string_view word) {
    if (comparisons_left_ < words_.size()) return;
    comparisons_left_ -= words_.size();
    const std::size_t at = word.data() - lower.data();
    const bool must_be_long = only_long_words_ && at >= own_name;
    const std::size_t most = guesses.size() + kMaxGuessesForWord;
    for (std::size_t number = 0; number < words_.size() && guesses.size() < most; ++number) {
      poll_interrupt();
      const std::string_view known = words_[number];
      const bool is_long = must_be_long ? std::min(word.size(), known.size()) >= kShortestLongWord
                                        : std::max(word.size(), known.size()) >= kShortestWord;
      if (!is_long || !is_one_keystroke_apart(word, known)) continue;
      guesses.push_back({std::string(entry).replace(at, word.size(), known),
                         fmt::format("{} is one keystroke from {}.",
                                     quote(entry.substr(at, word.size())), quote(known))});
    }
  });
  return guesses;
}

}  // namespace route_router::checks

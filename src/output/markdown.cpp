#include "output/markdown.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "output/visible.h"

namespace route_router::output {
namespace {

constexpr std::size_t kMaxProseChars = 1000;
constexpr std::size_t kMaxLabelChars = 60;
constexpr std::string_view kPunctuation = ".,;:)";

std::string cut(std::string_view text, std::size_t chars) {
  std::size_t size = 0;
  for (; chars > 0 && size < text.size(); --chars) next_char(text, size);
  return std::string(text.substr(0, size)).append(size < text.size() ? "..." : "");
}

// More backticks than the text has in a row.
std::string fence_for(std::string_view text, std::size_t least) {
  std::size_t run = 0;
  for (char c : text) {
    run = c == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  std::string fence(least, '`');
  return fence;
}

std::string whole_code_span(std::string_view name) {
  const std::string text = name.empty() ? "\"\"" : visible(name);
  const std::string fence = fence_for(text, 1);
  // A reader drops one space from each end, unless there is nothing else.
  const bool padded = text.front() == '`' || text.back() == '`' ||
                      (text.front() == ' ' && text.back() == ' ' && !trim(text).empty());
  const std::string_view pad = padded ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, pad, text);
}

bool is_letter_or_digit(char c) { return is_ascii_alnum(c) || static_cast<unsigned char>(c) > 127; }

// Underscores start emphasis unless they stand inside a word, and "www." starts a link.
bool is_inert(std::string_view text, std::size_t at, std::string_view harmless) {
  if (text[at] == '_') {
    return at > 0 && at + 1 < text.size() && is_ascii_alnum(text[at - 1]) &&
           is_ascii_alnum(text[at + 1]);
  }
  if (text[at] == '.' && at >= 3 && equal_ignoring_case(text.substr(at - 3, 3), "www"))
    return false;
  return is_letter_or_digit(text[at]) || harmless.find(text[at]) != std::string_view::npos;
}

std::string prose_word(std::string_view word, bool starts_line) {
  std::size_t end = word.find_last_not_of(".,;:") + 1;
  if (std::ranges::count(word, ')') > std::ranges::count(word, '(')) {
    end = word.find_last_not_of(kPunctuation) + 1;
  }
  if (end > 0 && end < word.size() && word[end - 1] == '\\') ++end;
  bool plain = visible(word) == word;
  for (std::size_t at = 0; plain && at < end; ++at) plain = is_inert(word, at, ".,;'\"()-/?%=+");
  // "-", "+" and "1." open a list.
  if (starts_line && end > 0 && !is_ascii_letter(word[0]) &&
      (!is_letter_or_digit(word[0]) || end < word.size())) {
    plain = false;
  }
  if (plain) return std::string(word);
  return whole_code_span(word.substr(0, end)).append(word.substr(end));
}

// Where the quotation that opens `text` ends: at a quote with only punctuation after it in its
// word.
std::size_t closing_quote(std::string_view text) {
  for (std::size_t at = text.find('"', 2); at != std::string_view::npos;
       at = text.find('"', at + 1)) {
    const std::size_t next = text.find_first_not_of(kPunctuation, at + 1);
    if (next == std::string_view::npos || text[next] == ' ') return at;
  }
  return std::string_view::npos;
}

}  // namespace

std::string code_span(std::string_view name) { return whole_code_span(shorten(name)); }

std::string prose(std::string_view message) {
  const std::string text = cut(message, kMaxProseChars);
  std::string_view rest = text;
  std::string result;
  while (!(rest = rest.substr(std::min(rest.find_first_not_of(" \n"), rest.size()))).empty()) {
    const bool first = result.empty();
    if (!first) result += ' ';
    const std::size_t open = rest.starts_with("(\"") ? 1 : 0;
    const std::size_t close =
        rest[open] == '"' ? closing_quote(rest.substr(open)) : std::string_view::npos;
    if (close != std::string_view::npos) {
      result.append(rest.substr(0, open)).append(whole_code_span(rest.substr(open + 1, close - 1)));
      rest.remove_prefix(open + close + 1);
    }
    const std::string_view word = rest.substr(0, rest.find_first_of(" \n"));
    result += prose_word(word, first);
    rest.remove_prefix(word.size());
  }
  return result;
}

std::string code_block(std::string_view text, std::string_view language) {
  return exact_code_block(visible(text, "\t\n"), language);
}

std::string exact_code_block(std::string_view text, std::string_view language) {
  const std::string fence = fence_for(text, 3);
  return fmt::format("{0}{1}\n{2}\n{0}", fence, language, text);
}

bool has_hidden_characters(std::string_view text) { return visible(text, "\t\n") != text; }

std::string mermaid_label(std::string_view name) {
  const std::string text = name.empty() ? "\"\"" : cut(visible(shorten(name)), kMaxLabelChars);
  std::string label;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // A label is Markdown too, so what could open a list is spelled as a number as well.
    const bool inside = at > 0 && at + 1 < text.size() && text[at + 1] != ' ';
    if (is_inert(text, at, inside ? ".,-" : "")) {
      label += text[at];
    } else {
      label += fmt::format("#{};", static_cast<int>(text[at]));
    }
  }
  return label;
}

namespace {

// Empty without content.
std::string prefixed(const std::string& start, const std::string& content) {
  return content.empty() ? "" : start + content;
}

}  // namespace

std::string section(const std::string& heading, Pieces blocks) {
  return prefixed(heading + "\n\n", joined("\n\n", std::move(blocks)));
}

std::string bullets(Pieces items) { return prefixed("- ", joined("\n- ", std::move(items))); }

std::string labelled(std::string_view label, const std::string& content) {
  return prefixed(fmt::format("**{}:** ", label), content);
}

std::string table(std::initializer_list<std::string_view> headings, const Rows& rows) {
  if (rows.empty()) return "";
  std::string text = "|";
  std::string rule = "\n|";
  for (std::string_view heading : headings) {
    text += fmt::format(" {} |", heading.substr(0, heading.find(':')));
    rule += heading.ends_with(':') ? "---:|" : "---|";
  }
  text += rule;
  for (const Pieces& row : rows) {
    text += "\n|";
    for (const std::string& cell : row) text += fmt::format(" {} |", replace_all(cell, "|", "\\|"));
  }
  return text;
}

std::string sentence(std::string_view message) {
  std::string text(message);
  const std::size_t word = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
  if (word != std::string::npos && text[word] == ' ') text[0] = ascii_upper(text[0]);
  return prose(text) + ".";
}

std::string families(std::span<const inventory::Family> families, std::string_view noun) {
  Pieces items;
  for (const auto& [name, members] : families) {
    items.push_back(!name ? amount(members, "other " + std::string(noun))
                    : members == 1
                        ? code_span(*name)
                        : fmt::format("{} ({})", code_span(*name), amount(members, noun)));
  }
  return join(items, ", ");
}

std::string versions_of(const audit::Job& job) {
  const bool changes = job.old && job.old->version != job.pipeline.version;
  return (changes ? prose(job.old->version) + " to " : "") + prose(job.pipeline.version);
}

}  // namespace route_router::output

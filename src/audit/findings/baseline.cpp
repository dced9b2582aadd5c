#include "audit/findings/baseline.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

#include "audit/findings/identity.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace route_router {
namespace {

constexpr std::string_view kBaselineHeading =
    "# The findings that route-audit --baseline leaves out. Delete a line to see one again.\n";
constexpr std::string_view kLostRows = "lost_rows=";

// The line's words, parted by blanks outside JSON's quotes. A `#` starts a comment. Nothing if a
// quote is never closed.
std::optional<std::vector<std::string_view>> words_of_entry(std::string_view line) {
  std::vector<std::string_view> words;
  for (line = trim(line); !line.empty() && line.front() != '#'; line = trim(line)) {
    bool in_quotes = false;
    std::size_t end = 0;
    for (; end < line.size() && (in_quotes || (line[end] != ' ' && line[end] != '\t')); ++end) {
      if (line[end] == '"') in_quotes = !in_quotes;
      if (line[end] == '\\' && in_quotes) ++end;
    }
    if (in_quotes) return std::nullopt;
    words.push_back(line.substr(0, end));
    line.remove_prefix(end);
  }
  return words;
}

bool is_label(std::string_view word) {
  return !word.empty() &&
         word.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string_view::npos;
}

// `label=` and a JSON value.
bool is_named_object(std::string_view word) {
  const std::size_t equals = word.find('=');
  if (equals == std::string_view::npos || !is_label(word.substr(0, equals))) return false;
  const std::string_view value = word.substr(equals + 1);
  return value == "null" || value == "true" || value == "false" ||
         (!value.empty() && contains("\"[{0123456789", value.substr(0, 1)));
}

bool read_entry(std::string_view line, Baseline& baseline) {
  auto words = words_of_entry(line);
  if (!words || words->empty()) return words.has_value();
  if (words->size() < 3 || !is_label((*words)[1]) ||
      !std::all_of(words->begin() + 2, words->end(), is_named_object)) {
    return false;
  }
  std::uint64_t lost_rows = 0;
  if (const std::string_view last = words->back(); last.starts_with(kLostRows)) {
    const char* end = last.data() + last.size();
    if (std::from_chars(last.data() + kLostRows.size(), end, lost_rows).ptr != end) return false;
    words->pop_back();
  }
  for (const Severity severity : {Severity::kError, Severity::kWarning, Severity::kInfo}) {
    if (words->front() != name_of(severity)) continue;
    baseline.add(severity, join({words->begin() + 1, words->end()}, " "), lost_rows);
    return true;
  }
  return false;
}

}  // namespace

void Baseline::add(Severity severity, std::string_view identity, std::uint64_t lost_rows) {
  const std::size_t entry = identities_.add(identity);
  if (entry == severities_.size()) severities_.push_back(severity);
  severities_[entry] = std::min(severities_[entry], severity);
  lost_rows_.resize(size());
  lost_rows_[entry] = std::max(lost_rows_[entry], lost_rows);
}

bool Baseline::covers(Severity severity, std::string_view identity, std::uint64_t lost_rows) const {
  const std::optional<std::size_t> entry = find(identity);
  return entry && severities_[*entry] <= severity && lost_rows <= lost_rows_[*entry];
}

std::size_t Baseline::finding_of(std::size_t entry) const {
  return find(without_member(identities_[entry])).value_or(entry);
}

std::size_t Baseline::count_findings() const {
  std::size_t count = 0;
  for (std::size_t entry = 0; entry < size(); ++entry) count += finding_of(entry) == entry ? 1 : 0;
  return count;
}

std::optional<Code> Baseline::code(std::size_t entry) const {
  return Code::find(identities_[entry].substr(0, identities_[entry].find(' ')));
}

std::string Baseline::line(std::size_t entry) const {
  std::string line =
      std::string(name_of(severities_[entry])).append(" ").append(identities_[entry]);
  if (lost_rows_[entry] == 0) return line;
  return line.append(" ").append(kLostRows).append(std::to_string(lost_rows_[entry]));
}

std::string Baseline::text() const {
  std::vector<std::size_t> entries(size());
  std::iota(entries.begin(), entries.end(), 0);
  std::ranges::sort(entries, {}, [&](std::size_t entry) {
    poll_interrupt();
    return std::pair(name_of(severities_[entry]), identities_[entry]);
  });
  std::string text(kBaselineHeading);
  for (const std::size_t entry : entries) text.append(line(entry)).append("\n");
  return text;
}

Baseline read_baseline(std::string_view text) {
  Baseline baseline;
  for (std::size_t number = 1; !text.empty(); ++number) {
    poll_interrupt();
    if (text.starts_with("\uFEFF")) text.remove_prefix(3);
    const auto* end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
    const std::string_view line(text.begin(), end);
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    if (read_entry(line, baseline)) continue;
    const bool is_conflict =
        line.starts_with("<<<<<<<") || line.starts_with("=======") || line.starts_with(">>>>>>>");
    throw Error(ErrorKind::kInvalidValue,
                fmt::format("line {}{}", number,
                            is_conflict ? " marks a merge conflict" : " is no entry of a baseline"),
                is_conflict ? "Keep the lines of both sides, and remove the marks."
                            : "Give a file that --write-baseline wrote.");
  }
  return baseline;
}

}  // namespace route_router

#include "flink/routing/entries.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <string>

#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::routing {
namespace {

// Reads up to the first of `ends` outside brackets.
Entry read_entry(std::string_view text, std::string_view ends) {
  Entry entry{text};
  std::string open;
  for (std::size_t at = 0; at < text.size(); ++at) {
    poll_interrupt();
    const std::size_t begin = at;
    const bool escaped = text[at] == '\\' && at + 1 < text.size();
    const char c = text[escaped ? ++at : at];
    const char bracket = open.empty() ? '\0' : open.back();
    if (!escaped && open.empty() && contains(ends, {&c, 1})) {
      entry.text = text.substr(0, at);
      entry.end = c;
      break;
    }
    if (c == ',') {
      entry.commas.push_back({begin, escaped, bracket});
    } else if (c == '.' && bracket != '[') {
      const bool repeated = at + 1 < text.size() && contains("*+?{", text.substr(at + 1, 1));
      entry.dots.push_back({begin, at + 1, escaped, repeated, !open.empty()});
    } else if (escaped) {
      if (c == 'Q') at = std::min(text.find("\\E", at), text.size()) + 1;
    } else if (bracket != '[' && text.substr(at).starts_with("[.]")) {
      entry.dots.push_back({begin, (at += 2) + 1, false, false, true});
    } else if (c == '[' || (bracket != '[' && (c == '(' || c == '{'))) {
      open += c;
    } else if (bracket != '\0' && c == (bracket == '(' ? ')' : bracket == '[' ? ']' : '}')) {
      open.pop_back();
    }
  }
  // A bracket that is never closed encloses nothing.
  if (!open.empty()) entry.commas.clear();
  return entry;
}

std::vector<Entry> read_entries(std::string_view text, std::string_view ends) {
  std::vector<Entry> entries;
  while (entries.emplace_back(read_entry(text, ends)).end != '\0') {
    text.remove_prefix(entries.back().text.size() + 1);
  }
  return entries;
}

}  // namespace

std::size_t Entry::separators() const {
  return std::count_if(dots.begin(), dots.end(), std::mem_fn(&Dot::is_separator));
}

std::vector<Entry> entries_of(std::string_view typed, Dialect dialect) {
  if (dialect == Dialect::kWholeId) return read_entries(typed, ",|");
  // Part by part, a bar belongs to one part, unless every branch is shaped like the same id.
  std::vector<Entry> entries;
  for (Entry& entry : read_entries(typed, ",")) {
    std::vector<Entry> branches = read_entries(entry.text, "|");
    const auto like_first = [&](const Entry& branch) {
      return !branch.dots.empty() && branch.dots.size() == branches.front().dots.size() &&
             branch.separators() == branches.front().separators();
    };
    if (std::all_of(branches.begin(), branches.end(), like_first)) {
      branches.back().end = entry.end;
      std::move(branches.begin(), branches.end(), std::back_inserter(entries));
    } else {
      entries.push_back(std::move(entry));
    }
  }
  return entries;
}

}  // namespace route_router::routing

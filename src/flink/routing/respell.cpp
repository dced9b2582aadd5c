#include "flink/routing/respell.h"

#include <algorithm>
#include <functional>
#include <iterator>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "flink/routing/table_pattern.h"
#include "regex/parser.h"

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
    if (!escaped && open.empty() && contains(ends, c)) {
      entry.text = text.substr(0, at);
      entry.end = c;
      break;
    }
    if (c == ',') {
      entry.commas.push_back({begin, escaped, bracket});
    } else if (c == '.' && bracket != '[') {
      const bool repeated = at + 1 < text.size() && contains("*+?{", text[at + 1]);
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

namespace {

using regex::Kind;
using regex::Node;

// Beyond these, an entry is left alone: a hint would be unreadable.
constexpr std::size_t kMaxEntryBytes = 4096;
constexpr std::size_t kMaxEntryDots = 64;
constexpr int kMaxEntryMends = 16;

// Joins what `mend` makes of each entry.
template <typename Mend>
std::string mend_entries(std::string_view typed, const Version& version, const Mend& mend) {
  std::string result;
  std::string listed;  // part by part, only a comma can stand between whole ids
  for (const Entry& entry : entries_of(typed, version.dialect)) {
    poll_interrupt();
    const bool small = entry.text.size() <= kMaxEntryBytes && entry.dots.size() <= kMaxEntryDots;
    const std::string mended = small ? mend(entry) : std::string(entry.text);
    result += mended;
    listed += mended;
    if (entry.end == '\0') break;
    result += entry.end;
    listed += version.dialect == Dialect::kParts ? ',' : entry.end;
  }
  return result == typed ? result : listed;
}

// The entry with `spell(dot)` for each dot, or the dot as typed where that is empty.
template <typename Spell>
std::string respell_dots(const Entry& entry, const Spell& spell) {
  std::string result;
  std::size_t at = 0;
  for (const Dot& dot : entry.dots) {
    const std::string_view spelling = spell(dot);
    if (spelling.empty()) continue;
    result.append(entry.text.substr(at, dot.begin - at)).append(spelling);
    at = dot.end;
  }
  return result.append(entry.text.substr(at));
}

// The entry's text before the dot, without the groups that open just there.
std::string_view lead_of(const Entry& entry, const Dot& dot) {
  std::string_view lead = entry.text.substr(0, dot.begin);
  while (lead.ends_with('(') || lead.ends_with("(?:") ||
         (lead.ends_with('>') && contains(lead, "(?<"))) {
    lead = lead.substr(0, lead.rfind('('));
  }
  return lead;
}

bool ends_in_name(std::string_view lead) {
  lead = trim(lead);
  return !lead.empty() && !lead.ends_with("(?i)") && !contains("._-^|", lead.back());
}

std::string mend_entry_dots(const Entry& entry, PartCount parts) {
  const auto has = [&](bool escaped, bool repeated) {
    return std::count_if(entry.dots.begin(), entry.dots.end(), [&](const Dot& dot) {
      return dot.escaped == escaped && dot.repeated == repeated;
    });
  };
  if (has(false, true) == 0) return std::string(entry.text);
  // With no plain dot for a separator, the entry is an ordinary regex, in which `\.` is one.
  const bool ordinary = entry.separators() == 0;
  const std::size_t separators = ordinary ? has(true, false) : entry.separators();
  return respell_dots(entry, [&](const Dot& dot) -> std::string_view {
    if (!dot.repeated) return dot.escaped && ordinary ? "." : "";
    if (dot.escaped) return "";
    if (&dot != &entry.dots.back() || dot.in_group || separators + 1 >= parts.value_or(2)) {
      return "\\.";
    }
    // A separator is lacking, so this dot stood for that too, as in a shell's `db.*`.
    const std::string_view lead = lead_of(entry, dot);
    return ends_in_name(lead) ? ".\\." : "\\.*.\\.";
  });
}

std::string mend_entry_separators(const Entry& entry, Dialect dialect, PartCount parts) {
  std::size_t separators = entry.separators();
  const auto reversed = [](const Dot& dot) { return !dot.escaped && dot.repeated; };
  if (separators + 1 >= parts.value_or(2) ||
      std::any_of(entry.dots.begin(), entry.dots.end(), reversed)) {
    return std::string(entry.text);
  }
  const auto wildcard =
      std::find_if(entry.dots.begin(), entry.dots.end(), std::mem_fn(&Dot::is_wildcard));
  // Over the whole id, a wildcard can stand for the separators that are lacking.
  const bool spanned = separators > 0 && wildcard != entry.dots.end();
  const std::size_t most = contains(entry.text, "|") ? SIZE_MAX : parts.value_or(3) - 1;
  std::string result = respell_dots(entry, [&](const Dot& dot) -> std::string_view {
    const bool between_names =
        ends_in_name(lead_of(entry, dot)) &&
        entry.text.find_first_not_of(")$ ", dot.end) != std::string_view::npos;
    if (!dot.escaped || dot.repeated || !between_names || spanned || separators >= most) return "";
    ++separators;
    return ".";
  });
  if (result != entry.text || wildcard == entry.dots.end()) return result;
  const std::string_view lead = lead_of(entry, *wildcard);
  if (ends_in_name(lead) && (separators == 0 || wildcard + 1 == entry.dots.end())) {
    return result.insert(lead.size(), ".");
  }
  if (dialect == Dialect::kWholeId || separators > 0) return result;
  return trim(lead).empty() ? result.insert(lead.size(), "\\.*.") : result.append(".\\.*");
}

std::string_view text_of(std::string_view typed, regex::Span span) {
  return typed.substr(span.begin, span.end - span.begin);
}

// The body again, with its groups no longer capturing, so that later groups keep their numbers.
std::string without_captures(std::string_view typed, const Node& body) {
  std::string result;
  std::size_t at = body.span.begin;
  regex::walk(body, [&](const Node& node) {
    if (node.kind != Kind::kGroup || node.group == 0) return;
    result.append(typed.substr(at, node.span.begin - at)).append("(?:");
    at = node.span.begin + 1;
    if (typed[at] == '?') at = typed.find('>', at) + 1;
  });
  return result.append(typed.substr(at, body.span.end - at));
}

std::string times(const std::string& item, int count) {
  return count == 0 ? "" : count == 1 ? item : fmt::format("{}{{{}}}", item, count);
}

// `item{0,count}`: optional copies, or for many, optional runs that halve in length.
std::string up_to(const std::string& item, int count, const std::string& lazy) {
  constexpr int kFewCopies = 4;
  std::string result;
  for (int run = 0; count > 0; count -= run) {
    run = count <= kFewCopies ? 1 : (count + 1) / 2;
    result.append(run == 1 ? item : fmt::format("(?:{})", times(item, run)))
        .append("?")
        .append(lazy);
  }
  return result;
}

// `X{n,m}` without its comma.
std::string unrolled(std::string_view typed, const Node& repeat) {
  std::string body(text_of(typed, repeat.child().span));
  std::string copy = without_captures(typed, repeat.child());
  std::string lazy = repeat.greed == regex::Greed::kLazy ? "?" : "";
  std::string result;
  if (repeat.max == regex::kUnbounded) {
    result = repeat.min == 0 ? body + "*" + lazy
                             : fmt::format("{}{}+{}", times(copy, repeat.min - 1), body, lazy);
  } else if (copy == body || repeat.max == 0) {
    result = times(body, repeat.min) + up_to(body, repeat.max - repeat.min, lazy);
  } else {
    // The group must capture the last round.
    int needed = std::max(repeat.min, 1);
    result = up_to(copy, repeat.max - needed, lazy) + times(copy, needed - 1) + body;
    if (repeat.min == 0) result = fmt::format("(?:{})?{}", result, lazy);
  }
  return repeat.greed == regex::Greed::kPossessive ? fmt::format("(?>{})", result) : result;
}

// Mends the first innermost comma that belongs to the regex; false if there is none.
bool mend_one_comma(std::string& typed, const Node& node, bool in_group) {
  bool encloses =
      node.kind != Kind::kSequence && node.kind != Kind::kAlternation && node.kind != Kind::kRepeat;
  for (const Node& child : node.children) {
    if (mend_one_comma(typed, child, in_group || encloses)) return true;
  }
  std::string_view text = text_of(typed, node.span);
  if (!contains(text, ",")) return false;
  std::optional<std::string> mended;
  if (node.kind == Kind::kRepeat &&
      contains(text.substr(node.child().span.end - node.span.begin), ",")) {
    mended = unrolled(typed, node);
  } else if (node.kind == Kind::kSet) {
    bool meant = text.starts_with("[^,") || text == "[,]" || contains(text, "\\,");
    mended = replace_all(replace_all(text, "\\,", ","), ",", meant ? "\\x2c" : "");
  } else if (node.kind == Kind::kLiteral && in_group) {
    mended = replace_all(text, ",", "|");
  }
  if (mended) typed.replace(node.span.begin, text.size(), *mended);
  return mended.has_value();
}

// The text as typed has the shape of the regex that was meant: either dot is one character.
std::string mend_entry_commas(const Entry& entry, Dialect dialect) {
  const auto is_harmful = [&](const InnerComma& comma) {
    return comma.bracket != '\0' && (comma.bracket != '(' || dialect == Dialect::kParts);
  };
  std::string result(entry.text);
  if (std::none_of(entry.commas.begin(), entry.commas.end(), is_harmful)) return result;
  for (auto comma = entry.commas.rbegin(); comma != entry.commas.rend(); ++comma) {
    if (comma->bracket == '\0' || (comma->bracket == '[' && comma->escaped)) continue;
    const std::size_t begin = result.find_last_not_of(' ', comma->at - 1) + 1;
    const std::size_t end = result.find_first_not_of(' ', comma->at + (comma->escaped ? 2 : 1));
    result.replace(begin, end - begin, result[begin - 1] == '{' ? "0," : ",");
  }
  try {
    for (int mends = 0; mends < kMaxEntryMends && result.size() <= kMaxEntryBytes; ++mends) {
      if (!mend_one_comma(result, regex::parse(result, false).root, false)) break;
    }
  } catch (const regex::PatternError&) {
    return std::string(entry.text);
  }
  const bool done = result.size() <= kMaxEntryBytes &&
                    std::ranges::all_of(entries_of(result, dialect), [&](const Entry& each) {
                      return std::none_of(each.commas.begin(), each.commas.end(), is_harmful);
                    });
  return done ? result : std::string(entry.text);
}

std::string mend_entry_equal_parts(const Entry& entry) {
  std::string result;
  std::vector<std::string> seen;
  for (std::size_t i = 0, begin = 0; i <= entry.dots.size(); ++i) {
    const bool last = i == entry.dots.size();
    if (!last && (!entry.dots[i].is_separator() || entry.dots[i].in_group)) continue;
    const std::size_t end = last ? entry.text.size() : entry.dots[i].begin;
    const std::string_view typed = entry.text.substr(begin, end - begin);
    std::string part(trim(typed));
    while (!part.empty() && std::ranges::count(seen, part) > 0) part.insert(0, "(?:").append(")");
    result.append(part == trim(typed) ? typed : part).append(last ? "" : ".");
    seen.push_back(part);
    begin = end + 1;
  }
  return result;
}

}  // namespace

std::string mend_backslashes(std::string_view typed) {
  bool doubled = false;
  for (std::size_t at = 0; (at = typed.find('\\', at)) < typed.size(); at += 2) {
    const std::string_view next = typed.substr(at + 1, 2);
    if (!next.starts_with('\\')) return std::string(typed);
    doubled |= next == "\\." || next == "\\d" || next == "\\w";
  }
  return doubled ? replace_all(typed, "\\\\", "\\") : std::string(typed);
}

std::string mend_dots(std::string_view typed, const Version& version, PartCount parts) {
  return mend_entries(typed, version,
                      [&](const Entry& entry) { return mend_entry_dots(entry, parts); });
}

std::string mend_separators(std::string_view typed, const Version& version, PartCount parts) {
  return mend_entries(typed, version, [&](const Entry& entry) {
    return mend_entry_separators(entry, version.dialect, parts);
  });
}

std::string mend_commas(std::string_view typed, const Version& version) {
  if (!contains(typed, ",")) return std::string(typed);
  return mend_entries(typed, version, [&](const Entry& entry) {
    return mend_entry_commas(entry, version.dialect);
  });
}

std::string mend_equal_parts(std::string_view typed, const Version& version) {
  if (!version.collapses_equal_parts || version.dialect != Dialect::kParts) {
    return std::string(typed);
  }
  return mend_entries(typed, version, mend_entry_equal_parts);
}

std::optional<Respelling> respell(std::string_view typed, const Version& version, PartCount parts) {
  if (typed.size() > kMaxPatternBytes) return std::nullopt;
  std::string pattern(typed);
  std::vector<std::string> causes;
  const auto apply = [&](std::string mended, const char* cause) {
    if (mended != pattern && *cause != '\0') causes.emplace_back(cause);
    pattern = std::move(mended);
  };
  apply(mend_backslashes(pattern), "A doubled backslash stands for a backslash in a name.");
  apply(mend_separators(mend_dots(pattern, version, parts), version, parts),
        R"(In a table pattern, "." separates the parts of an id and "\." is any character.)");
  if (version.dialect == Dialect::kParts) {
    apply(replace_all(replace_all(pattern, "[.]", "."), "[^.]", "[^\\.]"),
          "This version splits a pattern at every dot, even inside brackets.");
  }
  apply(mend_commas(pattern, version),
        "Flink CDC splits a pattern at every comma, even inside brackets.");
  apply(mend_equal_parts(pattern, version),
        causes.empty() ? "This version drops a part that is spelled like an earlier one." : "");
  if (causes.empty()) return std::nullopt;
  try {
    TablePattern(pattern, version);
  } catch (const Error&) {
    return std::nullopt;
  }
  return Respelling{pattern, join(causes, " ")};
}

std::string write_instead(std::string_view typed, std::string_view mended) {
  constexpr std::size_t kMaxShownBytes = 1000;
  if (mended.size() <= kMaxShownBytes) return fmt::format(R"(Write "{}".)", mended);
  const std::vector<Entry> before = entries_of(typed, Dialect::kWholeId);
  const std::vector<Entry> after = entries_of(mended, Dialect::kWholeId);
  const auto [from, to] = std::ranges::mismatch(before, after, {}, &Entry::text, &Entry::text);
  if (from == before.end() || to == after.end()) return fmt::format("Write {}.", quote(mended));
  return fmt::format("Write {} for {}, and likewise in the rest of the list.",
                     quote(trim(to->text)), quote(trim(from->text)));
}

}  // namespace route_router::routing

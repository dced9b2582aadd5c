#include "audit/checks/list_entries.h"

#include "audit/checks/near_rules.h"
#include "audit/checks/pattern_set.h"
#include "audit/checks/support.h"
#include "flink/routing/respell.h"

namespace route_router::checks {
namespace {

using routing::Dialect;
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

// The words of real names, to find typing errors by.
class Vocabulary {
 public:
  // With `only_long_words`, a short word of a table's name is taken as meant: an exclusion of
  // `_bak` is no misspelling of `_bank`.
  explicit Vocabulary(bool only_long_words) : only_long_words_(only_long_words) {}

  void add(std::string_view id) {
    for_each_word(ascii_lower(id), !only_long_words_,
                  [&](std::string_view word) { words_.add(word); });
  }

  // The entry with one of its words replaced by a known one that is one keystroke away. Gives
  // nothing once a fixed amount of work is spent.
  std::vector<Respelling> guess_spelling(std::string_view entry) {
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

 private:
  bool only_long_words_;
  TextPool words_;
  std::size_t comparisons_left_ = 20000000;
};

// The entry with a habit from another syntax undone, or a part added; the likeliest first.
// `qualifier` is what stands before the table's own name in an earlier entry, or empty.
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

constexpr std::size_t kMaxGuessedEntryBytes = 1000;

bool add_entry(PatternSet& patterns, const TableList& list, std::size_t number,
               std::string_view entry) {
  return answer_or(false, [&] { return patterns.add(number, list.as_pattern(entry)); });
}

// Calls `visit(subject, id)` for those that `is_wanted`. An invalid id is another check's concern.
template <typename Wanted, typename Visit>
void for_each_subject(const Subjects& subjects, const Wanted& is_wanted, const Visit& visit) {
  for (std::size_t subject = 0; subject < subjects.count; ++subject) {
    poll_interrupt();
    if (!is_wanted(subject)) continue;
    error_from([&] {
      if (const std::optional<TableId> id = subjects.id(subject)) visit(subject, *id);
    });
  }
}

// Whether the name is a whole alternative of the entry's last part, as in `db.(a|name)`.
bool spells_out(std::string_view entry, std::string_view name) {
  const std::string text = ascii_lower(trim(entry));
  const std::string lower = ascii_lower(name);
  for (std::size_t at = 0; (at = text.find(lower, at + 1)) != std::string::npos;) {
    const std::size_t end = at + lower.size();
    const bool ends = end == text.size() || text[end] == '|' || text[end] == ')';
    if (ends && contains("(|:", text.substr(at - 1, 1))) return true;
  }
  return false;
}

// What stands before the table's own name, with its dot.
std::string_view qualifier_of(std::string_view entry, Dialect dialect) {
  const std::vector<routing::Entry> pieces = entries_of(entry, dialect);
  std::size_t end = 0;
  for (const routing::Dot& dot : pieces.front().dots) {
    if (dot.is_separator() && !dot.in_group) end = dot.end;
  }
  return trim(entry.substr(0, end));
}

// Adds the guesses that hold for any list.
void add_guesses(const TableList& list, Vocabulary& vocabulary, std::vector<UnusedEntry>& unused) {
  const Dialect dialect = list.syntax.version.dialect;
  std::string_view qualifier;
  std::size_t passed = 0;
  for (UnusedEntry& each : unused) {
    for (; passed < each.entry; ++passed) {
      const std::string_view own = qualifier_of(list.entries[passed], dialect);
      if (!own.empty()) qualifier = own;
    }
    const std::string_view entry = trim(list.entries[each.entry]);
    if (each.unreadable || entry.size() + qualifier.size() > kMaxGuessedEntryBytes) continue;
    // If it matches alone and not in the list, what stands around it is at fault.
    each.guesses.push_back(
        {{std::string(entry), dialect == Dialect::kParts
                                  ? R"(Only "," separates entries; "|" belongs to one part.)"
                                  : "Here a space beside an entry counts as part of a name."}});
    for (auto& guess : guess_syntax(entry, qualifier, list.syntax)) {
      each.guesses.push_back({std::move(guess)});
    }
    for (auto& guess : vocabulary.guess_spelling(entry)) each.guesses.push_back({std::move(guess)});
  }
}

}  // namespace

void TableList::add_entries(std::string_view patterns) {
  const char* begin = patterns.data();
  for (const routing::Entry& entry : entries_of(patterns, syntax.version.dialect)) {
    // In `db.a|b.t` with ids of three parts, the bar is a choice within the middle part.
    const bool within_part = syntax.version.dialect == Dialect::kParts && entry.end == '|' &&
                             entry.separators() + 1 != syntax.parts;
    if (within_part) continue;
    const std::string_view whole(begin, entry.text.data() + entry.text.size());
    if (!trim(whole).empty()) entries.push_back(whole);
    if (entry.end != '\0') begin = whole.data() + whole.size() + 1;
  }
}

std::vector<UnusedEntry> find_unused_entries(const TableList& list, const Subjects& subjects) {
  struct Use {
    bool used = false;
    std::optional<std::size_t> unreadable;
    bool spelled_out = false;
  };
  std::vector<Use> uses(list.entries.size());
  std::size_t in_doubt = 0;
  PatternSet patterns(list.syntax.version);
  for (std::size_t entry = 0; entry < uses.size(); ++entry) {
    // Nothing is claimed of an entry that cannot stand alone.
    uses[entry].used = !add_entry(patterns, list, entry, list.entries[entry]);
    in_doubt += uses[entry].used ? 0 : 1;
  }
  bool complete = true;
  const auto can_tell = [&](std::size_t subject) {
    return in_doubt > 0 || !subjects.is_readable(subject);
  };
  for_each_subject(subjects, can_tell, [&](std::size_t subject, const TableId& id) {
    const PatternSet::Matches& found = patterns.match(id);
    complete &= found.complete;
    for (const PatternSet::Member* member : found.members) {
      Use& use = uses[member->rule];
      if (subjects.is_readable(subject)) {
        if (use.used || !list.matches(id)) continue;
        use.used = true;
        --in_doubt;
      } else if (!use.spelled_out) {
        use.spelled_out = spells_out(list.entries[member->rule], id.part_from_right(0).text);
        if (use.spelled_out || !use.unreadable) use.unreadable = subject;
      }
    }
  });
  std::vector<UnusedEntry> unused;
  for (std::size_t entry = 0; complete && entry < uses.size(); ++entry) {
    const Use& use = uses[entry];
    if (!use.used || use.spelled_out) unused.push_back({entry, use.unreadable, use.used});
  }
  return unused;
}

void explain_unused_entries(const TableList& list, const Subjects& subjects,
                            std::vector<UnusedEntry>& unused) {
  if (unused.empty()) return;
  std::vector<bool> missed(subjects.count);
  std::size_t missed_count = 0;
  Vocabulary vocabulary(/*only_long_words=*/list.is_exclusion);
  for_each_subject(subjects, subjects.may_be_meant, [&](std::size_t subject, const TableId& id) {
    if (list.matches(id)) return;
    missed[subject] = true;
    ++missed_count;
    vocabulary.add(id.printed());
  });
  add_guesses(list, vocabulary, unused);

  struct Trial {
    UnusedEntry* entry;
    const Guess* guess;
    std::size_t matches = 0;
    std::size_t first = 0;
  };
  std::vector<Trial> trials;
  PatternSet patterns(list.syntax.version);
  for (UnusedEntry& each : unused) {
    for (const Guess& guess : each.guesses) {
      if (add_entry(patterns, list, trials.size(), guess.entry.pattern)) {
        trials.push_back({&each, &guess});
      }
    }
  }
  const auto is_missed = [&](std::size_t subject) -> bool { return missed[subject]; };
  for_each_subject(subjects, is_missed, [&](std::size_t subject, const TableId& id) {
    for (const PatternSet::Member* member : patterns.match(id).members) {
      if (Trial& trial = trials[member->rule]; trial.matches++ == 0) trial.first = subject;
    }
  });
  for (const auto& [entry, guess, matches, first] : trials) {
    if (entry->cure || matches == 0 || matches != guess->matches.value_or(matches)) continue;
    // Nobody means to exclude every table.
    if (list.is_exclusion && matches == missed_count) continue;
    entry->cause = guess->entry.cause;
    entry->example = first;
    entry->cure = guess->entry.pattern;
  }
}

std::string mended_list(const TableList& list, const std::vector<UnusedEntry>& unused) {
  std::vector<const std::string*> cures(list.entries.size());
  for (const UnusedEntry& each : unused) cures[each.entry] = each.cure ? &*each.cure : nullptr;
  const bool by_parts = list.syntax.version.dialect == Dialect::kParts;
  std::string result;
  const char* passed = list.text.data();
  for (std::size_t number = 0; number < cures.size(); ++number) {
    poll_interrupt();
    const std::string_view entry = list.entries[number];
    const std::string_view gap(passed, entry.data());
    passed = entry.data() + entry.size();
    if (cures[number] != nullptr && cures[number]->empty()) continue;
    if (!result.empty()) result += by_parts && gap == "|" ? "," : gap;
    result += cures[number] != nullptr ? *cures[number] : entry;
  }
  return result.append(passed, list.text.data() + list.text.size());
}

}  // namespace route_router::checks

#include "audit/checks/list_entries.h"

#include <algorithm>
#include <utility>

#include "audit/checks/pattern_set.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/routing/entries.h"

namespace route_router::checks {
namespace {

using routing::Dialect;
using routing::TableId;

constexpr std::size_t kMaxGuessedEntryBytes = 1000;

bool add_entry(PatternSet& patterns, const TableList& list, std::size_t number,
               std::string_view entry) {
  try {
    return patterns.add(number, list.as_pattern(entry));
  } catch (const Error&) {
    return false;
  }
}

// Calls `visit(subject, id)` for those that `is_wanted`. An invalid id is another check's concern.
template <typename Wanted, typename Visit>
void for_each_subject(const Subjects& subjects, const Wanted& is_wanted, const Visit& visit) {
  for (std::size_t subject = 0; subject < subjects.count; ++subject) {
    poll_interrupt();
    if (!is_wanted(subject)) continue;
    try {
      if (const std::optional<TableId> id = subjects.id(subject)) visit(subject, *id);
    } catch (const Error&) {
      continue;
    }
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

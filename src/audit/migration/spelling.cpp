#include "audit/migration/spelling.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "audit/migration/existing_tables.h"
#include "base/interrupt.h"

namespace route_router::migration {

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

std::string literal_sink(std::string_view sink, const Version& run) {
  if (run.expansion == routing::Expansion::kPlainText) return std::string(sink);
  return replace_all(replace_all(sink, "\\", "\\\\"), "$", "\\$");
}

std::string write_parts(std::span<const Parts> selectors, const Version& run) {
  std::vector<std::string> entries;
  for (Parts parts : selectors) {
    poll_interrupt();
    for (auto part = parts.begin(); part != parts.end(); ++part) {
      while (part->empty() ||
             (run.collapses_equal_parts && std::find(parts.begin(), part, *part) != part)) {
        *part = group(*part);
      }
    }
    entries.push_back(join(parts, "."));
  }
  return join(entries, ",");
}

namespace {

using connectors::kTablesKey;

// How many of a name's last digits are folded. It bounds the recursion.
constexpr std::size_t kMaxDigits = 12;
// A longer choice of names is cut into several entries, so that each stays a small regex.
constexpr std::size_t kMaxChoiceBytes = 4000;

std::string any_of(const std::vector<std::string>& choices) {
  return choices.size() == 1 ? choices.front() : fmt::format("({})", join(choices, "|"));
}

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

// Patterns for one part of an id, which together match just these names.
std::vector<std::string> fold_names(const std::set<std::string_view>& names) {
  std::map<std::string_view, std::map<std::size_t, std::vector<std::string_view>>> numbers_by_stem;
  for (const std::string_view name : names) {
    poll_interrupt();
    const std::size_t digits =
        std::min(name.size() - (name.find_last_not_of("0123456789") + 1), kMaxDigits);
    const std::size_t stem = name.size() - digits;
    numbers_by_stem[name.substr(0, stem)][digits].push_back(name.substr(stem));
  }
  std::vector<std::string> patterns;
  std::vector<std::string> choices;
  std::size_t bytes = 0;
  for (const auto& [stem, numbers_by_length] : numbers_by_stem) {
    std::vector<std::string> endings;
    for (const auto& [length, numbers] : numbers_by_length) {
      for (std::string& ending : fold_numbers(numbers)) endings.push_back(std::move(ending));
    }
    if (bytes > kMaxChoiceBytes) {
      patterns.push_back(any_of(std::exchange(choices, {})));
      bytes = 0;
    }
    bytes += choices.emplace_back(literal_name(stem) + any_of(endings)).size();
  }
  patterns.push_back(any_of(choices));
  return patterns;
}

// Tables are folded within each database, and then the databases that have the same tables.
std::vector<Parts> fold_ids(const std::vector<std::string_view>& ids) {
  std::map<std::string_view, std::set<std::string_view>> tables_by_database;
  for (const std::string_view id : ids) {
    poll_interrupt();
    tables_by_database[qualifier_of(id)].insert(bare_name_of(id));
  }
  std::vector<Parts> entries;
  std::map<std::pair<std::string_view, std::string>, std::set<std::string_view>> databases;
  for (const auto& [database, tables] : tables_by_database) {
    for (std::string& pattern : fold_names(tables)) {
      if (database.empty()) {
        entries.push_back({std::move(pattern)});
        continue;
      }
      const std::string_view without_dot = database.substr(0, database.size() - 1);
      databases[{qualifier_of(without_dot), std::move(pattern)}].insert(bare_name_of(without_dot));
    }
  }
  for (const auto& [key, names] : databases) {
    const auto& [outer, tables] = key;
    for (std::string& pattern : fold_names(names)) {
      Parts& parts = entries.emplace_back(Parts{std::move(pattern), tables});
      if (outer.empty()) continue;
      parts.insert(parts.begin(), literal_name(outer.substr(0, outer.size() - 1)));
    }
  }
  return entries;
}

std::string listed_id(const inventory::RoutedTables& routing, std::size_t table) {
  std::string buffer;
  const auto id = routing.rules.selection().listed(routing.tables.id(table), buffer);
  return id ? std::string(id->printed()) : "";
}

}  // namespace

// A source ignores the case of ASCII letters, so a twin has a capital, or one of its twins does.
TableLister::TableLister(const inventory::RoutedTables& routing) : routing_(routing) {
  TextPool with_capitals;
  for (const std::string_view id : routing.tables.ids()) {
    poll_interrupt();
    if (std::ranges::all_of(id, [](char c) { return ascii_lower(c) == c; })) continue;
    const std::string lower = ascii_lower(id);
    const std::size_t seen = with_capitals.size();
    if (with_capitals.add(lower) < seen || routing.tables.find(lower)) twins_.add(lower);
  }
}

std::vector<std::string> TableLister::listed_ids(std::span<const std::uint32_t> tables) const {
  std::vector<std::string> ids;
  ids.reserve(tables.size());
  for (const std::uint32_t table : tables) ids.push_back(listed_id(routing_, table));
  return ids;
}

std::string TableLister::tables_value(std::span<const std::uint32_t> tables) const {
  const connectors::Selection& selection = routing_.rules.selection();
  const std::vector<std::string> ids = listed_ids(tables);
  std::vector<Parts> entries = fold_ids({ids.begin(), ids.end()});
  const bool exact_case = std::ranges::any_of(tables, [&](std::uint32_t table) {
    poll_interrupt();
    return twins_.find(ascii_lower(routing_.tables.id(table))).has_value();
  });
  for (Parts& parts : entries) {
    if (exact_case) {
      for (std::string& part : parts) part.insert(0, "(?-i)");
    }
    // Such a source wants its database spelled out, and compares it as text.
    if (selection.database().empty()) continue;
    if (parts.size() > 2) parts.erase(parts.begin());
    parts.insert(parts.begin(), selection.database());
  }
  if (selection.reads_as_pattern(kTablesKey)) {
    return write_parts(entries, selection.reading_of(kTablesKey));
  }
  // One plain regex, in which a dot is any character however it is typed.
  std::vector<std::string> choices;
  choices.reserve(entries.size());
  for (const Parts& parts : entries) choices.push_back(join(parts, "\\x2e"));
  return join(choices, "|");
}

}  // namespace route_router::migration

#include "audit/migration/spelling.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "base/interrupt.h"
#include "tables/patterns/writer.h"

namespace route_router::migration {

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

std::vector<Parts> TableLister::entries_for(std::span<const std::uint32_t> tables) const {
  const std::vector<std::string> listed = listed_ids(tables);
  const std::vector<std::string_view> ids =
      sorted_distinct(std::vector<std::string_view>(listed.begin(), listed.end()));
  std::vector<std::uint32_t> all(ids.size());
  std::iota(all.begin(), all.end(), 0);
  return patterns::Writer(ids).entries(all, {patterns::Reach::kGiven});
}

bool TableLister::has_twins(std::span<const std::uint32_t> tables) const {
  return std::ranges::any_of(tables, [&](std::uint32_t table) {
    poll_interrupt();
    return twins_.find(ascii_lower(routing_.tables.id(table))).has_value();
  });
}

std::optional<std::string> TableLister::catalog_regex(std::span<const std::uint32_t> tables) const {
  const auto is_plain = [&](std::uint32_t table) {
    const std::string_view id = routing_.tables.id(table);
    return contains(id, ".") && std::ranges::all_of(id, [](char c) {
             return is_ascii_alnum(c) || c == '_' || c == '-' || c == '.';
           });
  };
  if (has_twins(tables) || !std::ranges::all_of(tables, is_plain)) return std::nullopt;
  std::vector<std::string> choices;
  for (const Parts& parts : entries_for(tables)) {
    choices.push_back(parts[parts.size() - 2] + "[.]" + parts.back());
  }
  const std::string regex = join(choices, "|");
  return contains(regex, "\\") || contains(regex, "(?") ? std::nullopt : std::optional(regex);
}

std::string TableLister::tables_value(std::span<const std::uint32_t> tables) const {
  const connectors::Selection& selection = routing_.rules.selection();
  std::vector<Parts> entries = entries_for(tables);
  const bool exact_case = has_twins(tables);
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

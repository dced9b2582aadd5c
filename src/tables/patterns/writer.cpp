#include "tables/patterns/writer.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/family.h"
#include "tables/patterns/literal.h"

namespace route_router::patterns {
namespace {

// A longer choice of names is cut into several entries, so that each stays a small regex.
constexpr std::size_t kMaxChoiceBytes = 4000;

std::vector<std::string> join_choices(std::vector<std::string> choices) {
  std::vector<std::string> regexes;
  std::vector<std::string> some;
  std::size_t bytes = 0;
  for (std::string& choice : choices) {
    if (bytes > kMaxChoiceBytes) {
      regexes.push_back(any_of(std::exchange(some, {})));
      bytes = 0;
    }
    bytes += some.emplace_back(std::move(choice)).size();
  }
  regexes.push_back(any_of(some));
  return regexes;
}

}  // namespace

bool is_in_word(std::string_view id, std::string_view number) {
  if (inventory::is_in_term(id, number)) return true;
  const std::string_view before(id.begin(), number.begin());
  std::string_view after(number.end(), id.end());
  after = after.substr(0, after.find('.'));
  if (before.empty() || before.ends_with('.')) return !after.empty();
  if (after.find_first_not_of("0123456789_-") == std::string_view::npos) return false;
  if (after.size() > 1 && is_digit(after[1])) return false;  // as in `y2024m01`
  return is_ascii_letter(before.back()) || is_ascii_letter(after.front());
}

Writer::Writer(std::span<const std::string_view> ids)
    : ids_(ids), family_of_(ids.size()), row_of_(ids.size()) {
  std::vector<std::uint32_t> sizes;
  for (std::size_t table = 0; table < ids.size(); ++table) {
    poll_interrupt();
    family_of_[table] = keys_.add(inventory::family_key(ids[table]));
    sizes.resize(keys_.size());
    row_of_[table] = sizes[family_of_[table]]++;
  }
  members_ = Groups<std::uint32_t>(keys_.size(), [&](const auto& put) {
    for (std::uint32_t table = 0; table < ids.size(); ++table) put(family_of_[table], table);
  });
  grids_.resize(keys_.size());
  has_twin_.resize(keys_.size());
  TextPool lower_keys;
  std::vector<std::uint32_t> first_families;  // in step with `lower_keys`
  for (std::uint32_t family = 0; family < keys_.size(); ++family) {
    poll_interrupt();
    const std::uint32_t lower = lower_keys.add(ascii_lower(keys_[family]));
    if (lower == first_families.size()) {
      first_families.push_back(family);
    } else {
      has_twin_[family] = has_twin_[first_families[lower]] = true;
    }
  }
}

bool Writer::has_case_twins(std::span<const std::uint32_t> tables) const {
  return std::ranges::any_of(tables,
                             [&](std::uint32_t table) { return has_twin_[family_of_[table]]; });
}

std::vector<Parts> Writer::entries(std::span<const std::uint32_t> tables, const Style& style) {
  std::map<std::uint32_t, std::vector<std::uint32_t>> rows_by_family;
  for (const std::uint32_t table : tables) {
    poll_interrupt();
    rows_by_family[family_of_[table]].push_back(row_of_[table]);
  }
  std::vector<Entry> entries;
  std::size_t most_parts = 0;
  for (const auto& [family, rows] : rows_by_family) {
    if (!grids_[family]) grids_[family] = std::make_unique<NumberGrid>(ids_, members_[family]);
    for (const Numbers& numbers : grids_[family]->cover(rows, style.reach == Reach::kGiven)) {
      poll_interrupt();
      entries.push_back(spell(family, numbers, style));
      most_parts = std::max(most_parts, entries.back().parts.size());
    }
  }
  for (std::size_t from_right = 0; from_right < most_parts && entries.size() > 1; ++from_right) {
    entries = combine(std::move(entries), from_right, style);
  }
  std::vector<Parts> result;
  result.reserve(entries.size());
  for (Entry& entry : entries) result.push_back(std::move(entry.parts));
  return result;
}

std::string Writer::transform_pattern(std::span<const std::uint32_t> tables) {
  const std::string flag = has_case_twins(tables) ? "(?-i)" : "";
  std::vector<std::string> list;
  for (const Parts& parts : entries(tables, {Reach::kNumbers})) {
    list.push_back(fmt::format("{}{}", flag, join(parts, fmt::format(".{}", flag))));
  }
  return join(list, ",");
}

Writer::Entry Writer::spell(std::uint32_t family, const Numbers& numbers,
                            const Style& style) const {
  const std::string_view id = ids_[members_[family].front()];
  Entry entry = {Parts(), family, {}};
  std::size_t column = 0;
  for (const std::string_view part : split(id, '.')) {
    std::string& regex = entry.parts.emplace_back();
    entry.takes_all_names.push_back(true);
    const char* done = part.data();
    for (const std::string_view number : inventory::numbers_in(part)) {
      regex += literal_name({done, number.data()});
      done = number.data() + number.size();
      if (!numbers[column].empty()) {
        regex += numbers[column];
        entry.takes_all_names.back() = false;
      } else if (!grids_[family]->varies(column) &&
                 (is_in_word(id, number) ||
                  std::ranges::count(inventory::numbers_in(style.sink), number) > 0)) {
        regex += number;
      } else {
        regex += "\\d+";
      }
      ++column;
    }
    regex += literal_name({done, part.data() + part.size()});
  }
  return entry;
}

// Makes one of the entries that differ only in that part.
std::vector<Writer::Entry> Writer::combine(std::vector<Entry> entries, std::size_t from_right,
                                           const Style& style) {
  std::vector<Entry> combined;
  TextPool rests;
  std::vector<std::vector<Entry>> groups;  // in step with `rests`
  for (Entry& entry : entries) {
    poll_interrupt();
    if (from_right >= entry.parts.size()) {
      combined.push_back(std::move(entry));
      continue;
    }
    std::string rest;
    for (std::size_t part = 0; part < entry.parts.size(); ++part) {
      if (part + 1 + from_right != entry.parts.size()) rest.append(entry.parts[part]) += ',';
    }
    const std::uint32_t group = rests.add(rest);
    groups.resize(rests.size());
    groups[group].push_back(std::move(entry));
  }
  for (const std::vector<Entry>& alike : groups) {
    poll_interrupt();
    const std::size_t part = alike.front().parts.size() - 1 - from_right;
    for (std::string& regex : join_choices(choices_for(alike, part, style))) {
      combined.emplace_back(alike.front()).parts[part] = std::move(regex);
    }
  }
  return combined;
}

std::vector<std::string> Writer::choices_for(std::span<const Entry> alike, std::size_t part,
                                             const Style& style) {
  const bool is_last = part + 1 == alike.front().parts.size();
  std::vector<std::string> choices;
  Siblings::Wanted whole;  // those that a wildcard may stand for
  for (const Entry& entry : alike) {
    poll_interrupt();
    const std::string_view key = split(keys_[entry.family], '.')[part];
    if (style.reach == Reach::kGiven || !entry.takes_all_names[part] ||
        !whole.try_emplace(key, entry.parts[part]).second) {
      choices.push_back(entry.parts[part]);
    }
  }
  const bool is_narrow = !is_last || !style.keeps_names_apart;
  if (whole.size() > kLongestList ||
      (whole.size() > 1 && !is_narrow && whole.size() == siblings_of(alike.front(), part).size())) {
    Siblings& siblings = siblings_of(alike.front(), part);
    for (std::string& regex : style.reach == Reach::kNames
                                  ? siblings.cover(whole, is_last ? "$" : "\\b", is_narrow)
                                  : siblings.cover_numbers(whole)) {
      choices.push_back(std::move(regex));
    }
  } else {
    for (auto& [key, regex] : whole) choices.push_back(std::move(regex));
  }
  return choices;
}

// Those of the one database that the entry names, or else those of that database's whole family.
Siblings& Writer::siblings_of(const Entry& entry, std::size_t part) {
  if (siblings_.empty()) list_siblings();
  std::pair place(entry.parts.size(), entry.parts);
  place.second.resize(part);
  if (const auto found = siblings_.find(place); found != siblings_.end()) return found->second;
  const std::vector<std::string_view> keys = split(keys_[entry.family], '.');
  for (std::size_t each = 0; each < part; ++each) place.second[each] = any_of_family(keys[each]);
  return siblings_.at(place);
}

void Writer::list_siblings() {
  std::pair<Siblings*, Siblings*> last;  // of the previous table's database, and of its family
  for (std::size_t table = 0; table < ids_.size(); ++table) {
    poll_interrupt();
    const std::string_view key = keys_[family_of_[table]];
    if (table > 0 &&
        inventory::database_of(ids_[table]) == inventory::database_of(ids_[table - 1])) {
      if (family_of_[table] == family_of_[table - 1]) continue;
      for (Siblings* each : {last.first, last.second}) each->add(inventory::own_name(key));
      continue;
    }
    const std::vector<std::string_view> names = split(ids_[table], '.');
    const std::vector<std::string_view> keys = split(key, '.');
    Parts named;
    Parts family;
    for (std::size_t part = 0; part < names.size(); ++part) {
      last = {&siblings_[{names.size(), named}], &siblings_[{names.size(), family}]};
      for (Siblings* each : {last.first, last.second}) each->add(keys[part]);
      named.push_back(literal_name(names[part]));
      family.push_back(any_of_family(keys[part]));
    }
  }
}

}  // namespace route_router::patterns

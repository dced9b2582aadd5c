#include "audit/checks/unlike_tables.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/family.h"

namespace route_router::checks {
namespace {

using inventory::Delivery;
using inventory::own_name;
using Reason = UnlikePair::Reason;

constexpr std::size_t kDateDigits = 6;  // as in 202401 or 240101
constexpr std::size_t kMaxComparedStems = 256;

bool is_year(std::string_view number) {
  return number.size() == 4 && (number.starts_with("19") || number.starts_with("20"));
}

// Whether a table with more numbers in its name than the `usual` count looks like a copy.
bool is_stray(const inventory::Inventory& tables, std::string_view id, std::size_t usual,
              bool is_rare) {
  const std::vector<std::string_view> numbers = inventory::numbers_in(own_name(id));
  std::string_view original(id.data(), numbers[usual].data());
  if (original.ends_with('_') || original.ends_with('-')) original.remove_suffix(1);
  const bool has_original = tables.find(original).has_value();
  const bool is_dated = numbers.back().size() >= kDateDigits;
  // Every shard may have its copy. But one table with many dated ones is a table and its archive.
  if (!is_rare) return usual > 0 && is_dated && has_original;
  const bool has_year = std::ranges::any_of(numbers, is_year);
  // A table may overflow into `orders_2`, and yearly shards may give way to monthly ones.
  if (usual == 0) return is_dated || (has_year && has_original);
  return is_dated || has_original || !has_year;
}

}  // namespace

std::optional<UnlikePair> UnlikeTables::find(Deliveries deliveries) {
  if (auto pair = find_other_name(deliveries)) return pair;
  if (auto pair = find_stray(deliveries)) return pair;
  return find_unrelated(deliveries);
}

std::optional<UnlikePair> UnlikeTables::find_other_name(Deliveries deliveries) const {
  const std::string stem = inventory::stem_of(routed_.emitted(deliveries.front()->table));
  for (const Delivery* each : deliveries) {
    poll_interrupt();
    if (inventory::stem_of(routed_.emitted(each->table)) != stem) {
      return UnlikePair{Reason::kOtherName, each, deliveries.front()};
    }
  }
  return std::nullopt;
}

std::optional<UnlikePair> UnlikeTables::find_stray(Deliveries deliveries) const {
  struct Alike {
    const Delivery* first;
    std::size_t tables = 0;
  };
  const auto count_of = [&](const Delivery* each) {
    poll_interrupt();
    return inventory::count_numbers(own_name(routed_.tables.id(each->table)));
  };
  std::map<std::size_t, Alike> by_count;
  for (const Delivery* each : deliveries) {
    ++by_count.try_emplace(count_of(each), Alike{each}).first->second.tables;
  }
  if (by_count.size() == 1) return std::nullopt;
  for (const Delivery* each : deliveries) {
    // Its siblings are the nearest shards with fewer numbers.
    const auto own = by_count.find(count_of(each));
    for (auto fewer = std::make_reverse_iterator(own); fewer != by_count.rend(); ++fewer) {
      const auto& [count, siblings] = *fewer;
      if (siblings.tables < 2) continue;
      const bool is_rare = own->second.tables < siblings.tables;
      if (!is_stray(routed_.tables, routed_.tables.id(each->table), count, is_rare)) break;
      return UnlikePair{Reason::kStray, each, siblings.first};
    }
  }
  return std::nullopt;
}

std::optional<UnlikePair> UnlikeTables::find_unrelated(Deliveries deliveries) {
  const auto id_of = [&](const Delivery* each) { return routed_.tables.id(each->table); };
  if (database_of_.empty()) {
    // Most sinks draw on one database or its shards, and need no list of the others.
    const std::string stem = inventory::database_stem_of(id_of(deliveries.front()));
    std::string_view last;
    const auto is_same = [&](const Delivery* each) {
      poll_interrupt();
      const std::string_view database = inventory::database_of(id_of(each));
      return std::exchange(last, database) == database ||
             inventory::database_stem_of(id_of(each)) == stem;
    };
    if (std::ranges::all_of(deliveries, is_same)) return std::nullopt;
    list_databases();
  }
  const Delivery* largest = *std::ranges::max_element(deliveries, {}, [&](const Delivery* each) {
    return stems_in_[database_of_[each->table]].size();
  });
  for (const Delivery* each : deliveries) {
    poll_interrupt();
    if (!are_related(database_of_[largest->table], database_of_[each->table])) {
      return UnlikePair{Reason::kUnrelatedDatabases, each, largest};
    }
  }
  return std::nullopt;
}

void UnlikeTables::list_databases() {
  TextPool databases;
  TextPool stems;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
  for (std::size_t table = 0; table < routed_.size(); ++table) {
    poll_interrupt();
    const std::string_view id = routed_.tables.id(table);
    const bool as_before = table > 0 && inventory::database_of(id) ==
                                            inventory::database_of(routed_.tables.id(table - 1));
    database_of_.push_back(as_before ? database_of_.back()
                                     : databases.add(inventory::database_stem_of(id)));
    if (!is_captured(routed_.tables.kind(table))) continue;
    const std::pair pair(database_of_.back(), stems.add(inventory::stem_of(id)));
    if (pairs.empty() || pairs.back() != pair) pairs.push_back(pair);
  }
  std::ranges::sort(pairs, [](const auto& a, const auto& b) {
    poll_interrupt();
    return a < b;
  });
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  stems_in_ = Groups<std::uint32_t>(databases.size(), [&](const auto& put) {
    for (const auto& [database, stem] : pairs) put(database, stem);
  });
}

// Tenants and regions repeat one set of tables, give or take a few.
bool UnlikeTables::are_related(std::uint32_t larger, std::uint32_t smaller) {
  if (larger == smaller) return true;
  const std::size_t pair = compared_.add(fmt::format("{} {}", larger, smaller));
  if (pair < related_.size()) return related_[pair];
  const std::span<const std::uint32_t> stems = stems_in_[smaller];
  std::size_t tried = 0;
  std::size_t shared = 0;
  for (std::size_t at = 0; at < stems.size(); at += stems.size() / kMaxComparedStems + 1) {
    ++tried;
    shared += std::ranges::binary_search(stems_in_[larger], stems[at]) ? 1 : 0;
  }
  related_.push_back(2 * shared > tried);
  return related_.back();
}

}  // namespace route_router::checks

#include "tables/inventory/namesakes.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/family.h"

namespace route_router::inventory {
namespace {

// Of sixteen shards, six have a letter. Fewer may be words, as in `plan_a` and `user_add`.
constexpr std::size_t kLeastHexShards = 6;

// The family of what stands before a hexadecimal ending in its id, and that ending's length.
using HexStem = std::pair<std::string, std::size_t>;

HexStem stem_before(std::string_view id, std::string_view ending) {
  return {family_key({id.begin(), ending.begin()}), ending.size()};
}

template <typename Visit>
void each_hex_ending(std::string_view id, const Visit& visit) {
  poll_interrupt();
  for (std::size_t begin = 0, end = 0; begin < id.size(); begin = end + 1) {
    end = std::min(id.find('.', begin), id.size());
    const std::string_view ending = hex_ending(id.substr(begin, end - begin));
    if (!ending.empty()) visit(ending);
  }
}

bool has_letter(std::string_view ending) { return !std::ranges::all_of(ending, is_digit); }

std::set<HexStem> find_hex_stems(const Inventory& tables) {
  std::map<HexStem, std::set<std::string_view>> endings;
  for (const std::string_view id : tables.ids()) {
    each_hex_ending(id, [&](std::string_view ending) {
      if (has_letter(ending)) endings[stem_before(id, ending)].insert(ending);
    });
  }
  std::erase_if(endings, [](const auto& each) { return each.second.size() < kLeastHexShards; });
  if (endings.empty()) return {};
  for (const std::string_view id : tables.ids()) {
    each_hex_ending(id, [&](std::string_view ending) {
      const auto known = endings.find(stem_before(id, ending));
      if (known != endings.end()) known->second.insert(ending);
    });
  }
  std::set<HexStem> stems;
  for (const auto& [stem, all] : endings) {
    const auto has_digit = [](std::string_view each) {
      return std::ranges::any_of(each, is_digit);
    };
    const std::size_t rarer =
        std::min(std::ranges::count_if(all, has_letter), std::ranges::count_if(all, has_digit));
    if (4 * rarer >= all.size()) stems.insert(stem);
  }
  return stems;
}

// The partitioned table whose id starts this one's, as `events` does `events_default`.
std::string_view parent_by_name(const Inventory& tables, std::string_view id) {
  for (std::size_t end = id.find('_', database_of(id).size()); end != id.npos;
       end = id.find('_', end + 1)) {
    const std::optional<std::size_t> parent = tables.find(id.substr(0, end));
    if (parent && tables.kind(*parent) == schema::Kind::kPartitionedTable)
      return tables.id(*parent);
  }
  return id;
}

}  // namespace

Namesakes::Namesakes(const Inventory& tables) : tables_(tables) {
  find_hexadecimal_shards();
  find_roots();
}

void Namesakes::find_hexadecimal_shards() {
  const std::set<HexStem> stems = find_hex_stems(tables_);
  for (std::size_t table = 0; table < tables_.size() && !stems.empty(); ++table) {
    const std::string_view id = tables_.id(table);
    std::string decimal;
    const auto* done = id.begin();
    each_hex_ending(id, [&](std::string_view ending) {
      if (!stems.contains(stem_before(id, ending))) return;
      decimal.append(std::exchange(done, ending.end()), ending.begin());
      for (const char c : ending)
        decimal += std::to_string(is_digit(c) ? c - '0' : ascii_lower(c) - 'a' + 10);
    });
    decimal.append(done, id.end());
    if (decimal != id) others_[table] = arena_.keep(decimal);
  }
}

// An export or a definition does not tell a partition's parent, so there its name must.
void Namesakes::find_roots() {
  std::unordered_map<std::string_view, std::string_view> parents;
  if (const auto& links = tables_.parents_and_children) {
    for (const auto& [parent, child] : *links) {
      poll_interrupt();
      parents.emplace(child, parent);
    }
  }
  for (std::size_t table = 0; table < tables_.size(); ++table) {
    if (tables_.kind(table) != schema::Kind::kPartition) continue;
    std::string_view root = tables_.id(table);
    // A script can attach two tables to each other, which PostgreSQL would refuse.
    for (int depth = 0; depth < 32 && parents.contains(root); ++depth) root = parents[root];
    poll_interrupt();
    others_[table] = root == tables_.id(table) ? parent_by_name(tables_, root) : root;
  }
}

}  // namespace route_router::inventory

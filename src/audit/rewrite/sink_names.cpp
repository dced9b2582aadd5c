#include "audit/rewrite/sink_names.h"

#include <algorithm>
#include <cstdint>
#include <map>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "tables/inventory/family.h"
#include "tables/patterns/writer.h"

namespace route_router::rewrite {
namespace {

// Stands for a number that is to go. No name holds it.
constexpr char kDropped = '\0';

// A word that was only a number with its letter, as in `p3` or `y2024m01`, goes with the number.
std::string without_dropped(std::string_view marked) {
  std::string name;
  for (std::size_t begin = 0, end = 0; begin < marked.size(); begin = end) {
    end = std::min(marked.find_first_of("_-", begin + 1), marked.size());
    const std::string_view word = marked.substr(begin, end - begin);
    const std::size_t gap = word.starts_with('_') || word.starts_with('-') ? 1 : 0;
    const std::vector<std::string_view> pieces = split(word.substr(gap), kDropped);
    const std::size_t most_letters = begin == 0 ? 0 : 1;
    if (pieces.size() > 1 && std::ranges::all_of(pieces, [&](std::string_view piece) {
          return piece.size() <= most_letters;
        })) {
      continue;
    }
    name += replace_all(word.substr(name.empty() && begin > 0 ? gap : 0), {&kDropped, 1}, "");
  }
  return name;
}

// A piece of the shards' ids, less the numbers in which they differ. If there are such, then
// `drops_all` takes the other numbers of shards too, such as the year of `orders_2024_01`.
std::string common_name(const Shards& shards, std::string_view (*piece_of)(std::string_view),
                        bool drops_all) {
  const std::string_view first = piece_of(shards.front());
  const std::vector<std::string_view> numbers = inventory::numbers_in(first);
  std::vector<bool> varies(numbers.size());
  for (const std::string_view id : shards) {
    poll_interrupt();
    const std::vector<std::string_view> own = inventory::numbers_in(piece_of(id));
    for (std::size_t each = 0; each < own.size(); ++each) {
      if (own[each] != numbers[each]) varies[each] = true;
    }
  }
  if (std::ranges::count(varies, true) == 0) return replace_all(first, ".", "_");
  std::string marked;
  const char* done = first.data();
  for (std::size_t each = 0; each < numbers.size(); ++each) {
    if (!varies[each] && (!drops_all || patterns::is_in_word(first, numbers[each]))) continue;
    marked.append(done, numbers[each].data()) += kDropped;
    done = numbers[each].data() + numbers[each].size();
  }
  return without_dropped(replace_all(marked.append(done, first.data() + first.size()), ".", "_"));
}

// Calls `rename(sink)` for each sink whose key another has too.
template <typename KeyOf, typename Rename>
void rename_clashes(std::size_t count, const KeyOf& key_of, const Rename& rename) {
  TextPool keys;
  std::vector<std::uint32_t> numbers(count);
  std::vector<std::size_t> users(count);
  for (std::size_t sink = 0; sink < count; ++sink) {
    poll_interrupt();
    ++users[numbers[sink] = keys.add(fold_case(key_of(sink)))];
  }
  for (std::size_t sink = 0; sink < count; ++sink) {
    poll_interrupt();
    if (users[numbers[sink]] > 1) rename(sink);
  }
}

}  // namespace

std::vector<std::string> name_sinks(std::span<const Shards> sinks) {
  std::vector<std::string> names;
  std::vector<std::string> databases;  // each with a "_" at its end, or empty
  for (const Shards& shards : sinks) {
    names.push_back(common_name(shards, inventory::own_name, true));
    if (names.back().empty()) names.back() = "shards";
    databases.push_back(common_name(shards, inventory::database_of, false));
  }
  const auto is_own = [&](std::size_t sink) {
    return names[sink] == inventory::own_name(sinks[sink].front());
  };
  const auto plain = [&](std::size_t sink) { return names[sink]; };
  const auto qualified = [&](std::size_t sink) { return databases[sink] + "." + names[sink]; };
  // Within one database: `orders_N_20240101` beside `orders_N`, and `orders_N` beside `orders`.
  rename_clashes(sinks.size(), qualified, [&](std::size_t sink) {
    const std::string longer = common_name(sinks[sink], inventory::own_name, false);
    if (!longer.empty()) names[sink] = longer;
  });
  rename_clashes(sinks.size(), qualified, [&](std::size_t sink) {
    if (!is_own(sink) || sinks[sink].size() > 1) names[sink] += "_shards";
  });
  rename_clashes(sinks.size(), plain,
                 [&](std::size_t sink) { names[sink].insert(0, databases[sink]); });

  // What still clashes is numbered. A table that has kept its own name chooses first.
  TextPool taken;
  const auto take = [&](const std::string& name) {
    poll_interrupt();
    const std::size_t before = taken.size();
    return taken.add(fold_case(name)) == before;
  };
  std::vector<std::size_t> late;
  for (const bool own : {true, false}) {
    for (std::size_t sink = 0; sink < sinks.size(); ++sink) {
      if (is_own(sink) == own && !take(names[sink])) late.push_back(sink);
    }
  }
  std::map<std::string, std::size_t> repeats;
  for (const std::size_t sink : late) {
    const std::string name = names[sink];
    std::size_t& count = repeats.try_emplace(fold_case(name), 1).first->second;
    while (!take(names[sink])) names[sink] = fmt::format("{}_{}", name, ++count);
  }
  return names;
}

}  // namespace route_router::rewrite

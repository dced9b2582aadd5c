// What the real key values of a sink's tables show.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace route_router::live {

enum class KeyResult : std::uint8_t { kDisjoint, kCollide, kUndecided };

constexpr std::string_view name_of(KeyResult result) {
  constexpr std::string_view kNames[] = {"disjoint", "collide", "undecided"};
  return kNames[static_cast<int>(result)];
}

struct KeyOutcome {
  std::string sink_table;  // as the first of its tables spells it
  KeyResult result = KeyResult::kUndecided;
  std::vector<std::string> key = {};  // the sink's key columns, if they are known
  // Rows less distinct keys. Unset if undecided.
  std::optional<std::uint64_t> lost_rows = {};
  // Of the tables whose keys had to be read one by one. Unset if undecided.
  std::optional<std::uint64_t> compared_rows = {};

  // If they collide: two tables that hold one key, or one table twice if it repeats a key itself.
  std::optional<std::string> table_id = {};
  std::optional<std::string> other_table = {};
  // Their jobs, where the sink has several. One id can then be two tables, on two servers.
  std::string job = {};
  std::string other_job = {};
  // That key, as "id = 7", only if the user asked to see values.
  std::optional<std::string> example_key = {};

  // If undecided, why. Starts in lower case and has no full stop.
  std::optional<std::string> reason = {};
  bool was_prevented = false;  // a right, a lock or the time was lacking
};

}  // namespace route_router::live

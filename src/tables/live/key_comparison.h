// Reads the keys of the tables that share a sink, and counts the rows that the sink would lose.
//
// It takes two steps, to spare the server. An index gives its least and greatest value at once, and
// a table whose range meets no other's shares no key with them. Only the remaining tables are read
// whole, and key_counter.h counts their keys.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tables/live/connection.h"

namespace route_router::live {

enum class KeyResult : std::uint8_t { kDisjoint, kCollide, kUndecided };

constexpr std::string_view name_of(KeyResult result) {
  constexpr std::string_view kNames[] = {"disjoint", "collide", "undecided"};
  return kNames[static_cast<int>(result)];
}

// What the real key values of a sink's tables show.
struct KeyOutcome {
  std::string sink_table;  // as the first of its tables spells it
  KeyResult result = KeyResult::kUndecided;
  std::vector<std::string> key = {};  // the sink's key columns, if they are known
  // The rows minus the distinct keys. Unset if undecided.
  std::optional<std::uint64_t> lost_rows = {};
  // The rows of the tables that had to be read whole. Unset if undecided.
  std::optional<std::uint64_t> compared_rows = {};
  bool saw_rows = false;  // else the tables that were looked at are all empty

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
  bool was_prevented = false;  // by a missing right, a lock, or the time budget
};

// Which spellings of a value are the same value.
enum class Reading : std::uint8_t {
  kBytes,
  kNumber,  // 007 and 7.00 are 7
  kTime,    // a fraction's last zeros do not count, nor does midnight
};

// The spelling in which equal values are equal text. It is a part of `value`, or all of it.
std::string_view canonical(std::string_view value, Reading reading);

// One column of the sink's key.
struct KeyPart {
  std::string expression;  // in SQL; empty if every row of the table has the same value
  Reading reading = Reading::kBytes;
  std::optional<std::string> constant = {};  // that value; unset for NULL
  // If a transform joins the value from these, `expression` lists their columns.
  std::vector<KeyPart> pieces = {};
  bool has_quoted_text = false;  // of a transform, which may be a secret
};

// How an index orders its values.
enum class Order : std::uint8_t { kNumbers, kDates, kBytes, kCollation };

// The part of the key whose least and greatest value an index can give.
struct KeyIndex {
  bool operator==(const KeyIndex&) const = default;

  std::size_t part;
  Order order;
};

// One table's part in a sink's key: what to select from it, and how to read the values so that two
// keys are the same text exactly when the sink takes them for one.
struct KeySource {
  std::string id;
  std::string from;  // the table, as a FROM clause names it
  std::vector<KeyPart> parts = {};
  bool is_unique = false;              // the table's own key keeps its rows apart in the sink
  std::optional<KeyIndex> index = {};  // the part with which the table's own key begins
  // These two are set where a sink's tables come from several jobs.
  Connection* server = nullptr;
  std::string job = {};
};

struct RangeComparison {
  std::vector<std::size_t> to_read;  // the tables that may hold a key twice or share one, in order
  bool saw_rows = false;
};

// Asks one small query of each table, and none of a table that a constant in the key sets apart.
RangeComparison compare_ranges(Connection& connection, std::span<const KeySource> tables,
                               Clock::time_point deadline);

inline constexpr std::chrono::seconds kDefaultKeyBudget{60};

struct KeyOptions {
  std::chrono::duration<double> budget = kDefaultKeyBudget;  // for all sinks together
  bool shows_values = false;
  // Told now and then how many keys have been read.
  std::function<void(std::uint64_t keys)> on_progress = {};
};

// The work for one sink.
struct SinkComparison {
  KeyOutcome outcome;             // with its sink and key
  std::vector<KeySource> tables;  // none if the outcome is known to be undecided
};

// Completes the outcomes. Call it within a snapshot. Throws Error if the connection fails.
void compare_keys(Connection& connection, std::span<SinkComparison> sinks,
                  const KeyOptions& options);

}  // namespace route_router::live

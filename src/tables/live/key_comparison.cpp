#include "tables/live/key_comparison.h"

#include <algorithm>
#include <optional>
#include <string>

#include "base/text.h"
#include "tables/live/key_counter.h"
#include "tables/live/key_ranges.h"

namespace route_router::live {
namespace {

constexpr std::uint64_t kKeysPerProgress = 1 << 16;
constexpr std::chrono::duration<double> kLongestBudget = std::chrono::years(1);

// The values of one key, in canonical form. A NULL has a null data().
using Key = std::span<const std::string_view>;

// Each value after its length, so that ("a", "bc") is not ("ab", "c").
void encode(Key key, std::string& bytes) {
  bytes.clear();
  for (std::string_view value : key) {
    const std::uint32_t size = value.data() == nullptr ? UINT32_MAX : value.size();
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(value);
  }
}

std::string shown_value(std::string_view value, Reading reading) {
  if (value.data() == nullptr) return "NULL";
  if (reading == Reading::kNumber) return std::string(value);
  const auto is_control = [](unsigned char c) { return c < ' '; };
  if (valid_utf8_prefix(value) == value.size() && std::ranges::none_of(value, is_control)) {
    return quote(value);
  }
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex = "0x";
  for (const unsigned char byte : value) hex.append({kDigits[byte / 16], kDigits[byte % 16]});
  return shorten(hex);
}

class Comparison {
 public:
  Comparison(Connection& connection, const KeyOptions& options)
      : connection_(connection),
        options_(options),
        deadline_(Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                     std::min(options.budget, kLongestBudget))) {}

  // Leaves the sink with only those tables whose keys must be read.
  void compare_ranges(SharedSink& sink) {
    tell_progress();
    std::vector<KeySource> left;
    for (std::size_t table : tables_to_read(connection_, sink.tables, deadline_)) {
      left.push_back(std::move(sink.tables[table]));
    }
    sink.tables = std::move(left);
    if (sink.tables.empty()) conclude(sink, {});
  }

  void compare_values(SharedSink& sink) {
    KeyCounter counter;
    std::string bytes;
    for (std::uint32_t table = 0; table < sink.tables.size(); ++table) {
      for_each_key(sink.tables[table], [&](Key key) {
        encode(key, bytes);
        counter.add(bytes, table);
      });
    }
    conclude(sink, counter.finish());
  }

 private:
  void tell_progress() const {
    if (options_.on_progress) options_.on_progress(keys_read_);
  }

  template <typename Handler>
  void for_each_key(const KeySource& table, const Handler& on_key) {
    std::vector<std::string> selected;
    std::vector<std::string_view> key;
    for (const KeyPart& part : table.parts) {
      if (!part.expression.empty()) selected.push_back(part.expression);
      key.push_back(part.constant ? *part.constant : std::string_view());
    }
    std::vector<std::string> joined(key.size());
    const auto on_row = [&](Row row) {
      auto cell = row.begin();
      for (std::size_t i = 0; i < key.size(); ++i) {
        const KeyPart& part = table.parts[i];
        if (part.expression.empty()) continue;
        joined[i].clear();
        for (const KeyPart& piece : part.pieces) {
          const std::string_view value =
              piece.constant ? *piece.constant : canonical(*cell++, piece.reading);
          // Java's String.join spells out a null.
          joined[i] += value.data() == nullptr ? "null" : value;
        }
        key[i] = part.pieces.empty() ? canonical(*cell++, part.reading) : joined[i];
      }
      on_key(key);
      if (++keys_read_ % kKeysPerProgress == 0) tell_progress();
    };
    (table.server != nullptr ? *table.server : connection_)
        .query(fmt::format("SELECT {} FROM {}", selected.empty() ? "1" : join(selected, ", "),
                           table.from),
               on_row, deadline_);
  }

  void conclude(SharedSink& sink, const KeyCount& count) {
    KeyOutcome& outcome = sink.outcome;
    outcome.result = count.example ? KeyResult::kCollide : KeyResult::kDisjoint;
    outcome.lost_rows = count.rows - count.distinct;
    outcome.compared_rows = count.rows;
    if (!count.example) return;
    const KeySource& first = sink.tables[count.example->first_table];
    outcome.table_id = first.id;
    outcome.other_table = sink.tables[count.example->second_table].id;
    outcome.job = first.job;
    outcome.other_job = sink.tables[count.example->second_table].job;
    if (options_.shows_values) find_example(first, count.example->key, outcome);
  }

  // No value was kept, so this reads one table again.
  void find_example(const KeySource& table, const Fingerprint& wanted, KeyOutcome& outcome) try {
    std::string bytes;
    for_each_key(table, [&](Key key) {
      if (outcome.example_key) return;
      encode(key, bytes);
      if (Fingerprint::of(bytes) != wanted) return;
      std::vector<std::string> parts;
      for (std::size_t i = 0; i < key.size(); ++i) {
        parts.push_back(outcome.key[i] + " = " +
                        (table.parts[i].has_quoted_text
                             ? "'...'"
                             : shown_value(key[i], table.parts[i].reading)));
      }
      outcome.example_key = join(parts, ", ");
    });
  } catch (const OutOfTime&) {
    // The count stands without its example.
  }

  Connection& connection_;
  const KeyOptions& options_;
  Clock::time_point deadline_;
  std::uint64_t keys_read_ = 0;
};

}  // namespace

// The ranges of all sinks come first, so that one large sink cannot use up the time of the others.
void compare_keys(Connection& connection, std::span<SharedSink> sinks, const KeyOptions& options) {
  Comparison comparison(connection, options);
  for (const auto step : {&Comparison::compare_ranges, &Comparison::compare_values}) {
    for (SharedSink& sink : sinks) {
      if (sink.tables.empty() || sink.outcome.reason) continue;
      try {
        (comparison.*step)(sink);
      } catch (const Refused& refused) {
        sink.outcome.reason = "the server refused to show the keys: " + refused.message;
        sink.outcome.was_prevented = true;
      } catch (const OutOfTime& out_of_time) {
        sink.outcome.reason = out_of_time.message;
        sink.outcome.was_prevented = true;
      }
    }
  }
}

}  // namespace route_router::live

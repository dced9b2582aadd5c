#include "tables/live/key_comparison.h"

#include <algorithm>
#include <compare>
#include <map>
#include <utility>

#include "base/interrupt.h"
#include "base/sqltext/quoting.h"
#include "base/text.h"
#include "tables/live/key_counter.h"

namespace route_router::live {
namespace {

std::string_view without_trailing_zeros(std::string_view value) {
  // A "+" begins a time's zone.
  if (!contains(value, ".") || contains(value, "+")) return value;
  value = value.substr(0, value.find_last_not_of('0') + 1);
  if (value.ends_with('.')) value.remove_suffix(1);
  return value;
}

using TableNumbers = std::vector<std::size_t>;

// One end of a table's range.
struct Bound {
  std::size_t table;
  bool is_upper;
  std::string value;
  std::string collation;  // of a text
};

// Tables that differ in a part which is constant in them all, such as their name, share no key.
auto group_by_constants(std::span<const KeySource> tables) {
  std::vector<std::size_t> constant_parts;
  for (std::size_t part = 0; part < tables.front().parts.size(); ++part) {
    const auto is_constant = [&](const KeySource& t) { return t.parts[part].expression.empty(); };
    if (std::ranges::all_of(tables, is_constant)) constant_parts.push_back(part);
  }
  std::map<std::vector<std::optional<std::string>>, TableNumbers> by_constants;
  for (std::size_t table = 0; table < tables.size(); ++table) {
    poll_interrupt();
    std::vector<std::optional<std::string>> constants;
    constants.reserve(constant_parts.size());
    for (std::size_t part : constant_parts) constants.push_back(tables[table].parts[part].constant);
    by_constants[constants].push_back(table);
  }
  return by_constants;
}

// Uses ORDER BY, as PostgreSQL has no min() of a uuid or a bytea. An empty table has no bounds.
void read_bounds(Connection& connection, const KeySource& source, const KeyIndex& index,
                 std::size_t table, Clock::time_point deadline, std::vector<Bound>& bounds) {
  const KeyPart& part = source.parts[index.part];
  const auto first = [&](const std::string& what, const char* direction) {
    return fmt::format("(SELECT {} FROM {} ORDER BY {}{} LIMIT 1)", what, source.from,
                       part.expression, direction);
  };
  const char* collation_of =
      connection.dialect() == schema::Dialect::kMySql ? "COLLATION" : "pg_collation_for";
  const std::string least = first(part.expression, "");
  const std::string collation =
      index.order == Order::kCollation ? fmt::format("{}({})", collation_of, least) : "''";
  connection.query(
      fmt::format("SELECT {}, {}, {}", least, first(part.expression, " DESC"), collation),
      [&](Row row) {
        if (row[0].data() == nullptr) return;
        for (const bool is_upper : {false, true}) {
          bounds.push_back({table, is_upper, std::string(canonical(row[is_upper], part.reading)),
                            std::string(row[2])});
        }
      },
      deadline);
}

// Both numbers are in canonical form.
std::strong_ordering compare_numbers(std::string_view a, std::string_view b) {
  if (a.starts_with('-') != b.starts_with('-')) return b.starts_with('-') <=> a.starts_with('-');
  const auto magnitude = [](std::string_view number) {
    return std::pair(std::min(number.find('.'), number.size()), number);
  };
  return a.starts_with('-') ? magnitude(b) <=> magnitude(a) : magnitude(a) <=> magnitude(b);
}

// False for NaN, infinity, a year before 1 or after 9999, and their like.
bool is_ordinary(std::string_view value, Order order) {
  if (order == Order::kNumbers) return value.find_first_not_of("-.0123456789") == value.npos;
  return order != Order::kDates || (value.find('-') == 4 && !value.ends_with("BC"));
}

// Only the server knows its collation, so it sorts the bounds. Texts of equal bytes are equal in
// every collation, and so cannot lie in two ranges that do not meet.
bool sort_on_server(Connection& connection, std::vector<Bound>& bounds,
                    Clock::time_point deadline) {
  const std::string collation = bounds.front().collation;
  if (!std::ranges::all_of(bounds, [&](const Bound& b) { return b.collation == collation; })) {
    return false;
  }
  const bool is_mysql = connection.dialect() == schema::Dialect::kMySql;
  // Text in another of MySQL's character sets may not survive the way here and back.
  const std::string charset = collation.substr(0, collation.find('_'));
  if (is_mysql && !charset.starts_with("utf8") && charset != "latin1" && charset != "ascii") {
    return false;
  }
  const sqltext::Syntax syntax = is_mysql ? sqltext::Syntax::kMySql : sqltext::Syntax::kPostgres;
  std::vector<std::string> rows;
  for (const Bound& bound : bounds) {
    if (valid_utf8_prefix(bound.value) != bound.value.size()) return false;
    const std::string cells = fmt::format("{}, {:d}, {}", rows.size(), bound.is_upper,
                                          sqltext::quote_literal(bound.value, syntax));
    rows.push_back(is_mysql ? "SELECT " + cells : fmt::format("({})", cells));
  }
  const std::string from =
      is_mysql ? fmt::format(
                     "(SELECT 0 AS n, 0 AS is_upper, '' AS k FROM DUAL WHERE FALSE UNION ALL {}) "
                     "AS bounds",
                     join(rows, " UNION ALL "))
               : fmt::format("(VALUES {}) AS bounds (n, is_upper, k)", join(rows, ", "));
  const std::string text = is_mysql ? fmt::format("CONVERT(k USING {})", charset) : "k";
  std::vector<Bound> sorted;
  connection.query(
      fmt::format("SELECT n FROM {} ORDER BY {} COLLATE {}, is_upper", from, text, collation),
      [&](Row row) { sorted.push_back(bounds.at(integer_in(row[0]))); }, deadline);
  bounds = std::move(sorted);
  return true;
}

// Of equal values the lower bounds come first, so that ranges which touch also meet. False if the
// bounds cannot be compared.
bool sort_bounds(Connection& connection, std::vector<Bound>& bounds, Order order,
                 Clock::time_point deadline) {
  if (bounds.empty()) return true;
  if (order == Order::kCollation) return sort_on_server(connection, bounds, deadline);
  if (!std::ranges::all_of(bounds, [&](const Bound& b) { return is_ordinary(b.value, order); })) {
    return false;
  }
  std::ranges::sort(bounds, [&](const Bound& a, const Bound& b) {
    if (a.value == b.value) return a.is_upper < b.is_upper;
    return order == Order::kNumbers ? std::is_lt(compare_numbers(a.value, b.value))
                                    : a.value < b.value;
  });
  return true;
}

// A range meets no other if none is open when it opens, and it closes next.
void mark_overlapping(const std::vector<Bound>& sorted, std::vector<bool>& must_read) {
  std::size_t open = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (sorted[i].is_upper) {
      --open;
    } else if (open++ > 0 || i + 1 == sorted.size() || sorted[i + 1].table != sorted[i].table) {
      must_read[sorted[i].table] = true;
    }
  }
}

// Returns whether it saw a row.
bool mark_group(Connection& connection, std::span<const KeySource> tables,
                const TableNumbers& group, Clock::time_point deadline,
                std::vector<bool>& must_read) {
  const std::optional<KeyIndex>& index = tables[group.front()].index;
  const auto server_of = [&](std::size_t table) {
    return tables[table].server != nullptr ? tables[table].server : &connection;
  };
  Connection& first_server = *server_of(group.front());
  // One server cannot sort by another's collation.
  const auto is_comparable = [&](std::size_t table) {
    return tables[table].index == index &&
           (index->order != Order::kCollation || server_of(table) == &first_server);
  };
  if (index && std::ranges::all_of(group, is_comparable)) {
    std::vector<Bound> bounds;
    for (std::size_t table : group) {
      read_bounds(*server_of(table), tables[table], *index, table, deadline, bounds);
    }
    if (sort_bounds(first_server, bounds, index->order, deadline)) {
      mark_overlapping(bounds, must_read);
      return !bounds.empty();
    }
  }
  for (std::size_t table : group) must_read[table] = true;
  return false;
}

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
  std::string hex = "0x";
  for (const unsigned char byte : value) hex += fmt::format("{:02x}", byte);
  return shorten(hex);
}

class KeyComparer {
 public:
  KeyComparer(Connection& connection, const KeyOptions& options)
      : connection_(connection),
        options_(options),
        deadline_(Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                     std::min(options.budget, kLongestBudget))) {}

  // Leaves the sink with only those tables whose keys must be read.
  void narrow(SinkComparison& sink) {
    report_progress();
    std::vector<KeySource> left;
    const RangeComparison ranges = compare_ranges(connection_, sink.tables, deadline_);
    for (std::size_t table : ranges.to_read) left.push_back(std::move(sink.tables[table]));
    sink.outcome.saw_rows = ranges.saw_rows;
    sink.tables = std::move(left);
    if (sink.tables.empty()) conclude(sink, {});
  }

  void compare_values(SinkComparison& sink) {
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
  void report_progress() const {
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
      if (++keys_read_ % kKeysPerProgress == 0) report_progress();
    };
    (table.server != nullptr ? *table.server : connection_)
        .query(fmt::format("SELECT {} FROM {}", selected.empty() ? "1" : join(selected, ", "),
                           table.from),
               on_row, deadline_);
  }

  void conclude(SinkComparison& sink, const KeyCount& count) {
    KeyOutcome& outcome = sink.outcome;
    outcome.result = count.example ? KeyResult::kCollide : KeyResult::kDisjoint;
    outcome.lost_rows = count.rows - count.distinct;
    outcome.compared_rows = count.rows;
    outcome.saw_rows |= count.rows > 0;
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
        const KeyPart& part = table.parts[i];
        parts.push_back(
            fmt::format("{} = {}", outcome.key[i],
                        part.has_quoted_text ? "'...'" : shown_value(key[i], part.reading)));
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

std::string_view canonical(std::string_view value, Reading reading) {
  if (reading == Reading::kBytes) return value;
  value = without_trailing_zeros(value);
  if (reading == Reading::kTime) {
    constexpr std::string_view kMidnight = " 00:00:00";
    if (value.ends_with(kMidnight)) value.remove_suffix(kMidnight.size());
    return value;
  }
  // MySQL pads a ZEROFILL column, which is never negative.
  while (value.size() > 1 && value[0] == '0' && is_digit(value[1])) value.remove_prefix(1);
  return value;
}

RangeComparison compare_ranges(Connection& connection, std::span<const KeySource> tables,
                               Clock::time_point deadline) {
  RangeComparison ranges;
  std::vector<bool> must_read(tables.size());
  for (const auto& [constants, group] : group_by_constants(tables)) {
    if (group.size() > 1)
      ranges.saw_rows |= mark_group(connection, tables, group, deadline, must_read);
  }
  for (std::size_t table = 0; table < tables.size(); ++table) {
    if (must_read[table] || !tables[table].is_unique) ranges.to_read.push_back(table);
  }
  return ranges;
}

// The ranges of all sinks come first, so that one large sink cannot use up the time of the others.
void compare_keys(Connection& connection, std::span<SinkComparison> sinks,
                  const KeyOptions& options) {
  KeyComparer comparer(connection, options);
  for (const auto step : {&KeyComparer::narrow, &KeyComparer::compare_values}) {
    for (SinkComparison& sink : sinks) {
      if (sink.tables.empty() || sink.outcome.reason) continue;
      try {
        (comparer.*step)(sink);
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

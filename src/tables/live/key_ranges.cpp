#include "tables/live/key_ranges.h"

#include <algorithm>
#include <compare>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/interrupt.h"
#include "base/sqltext/quoting.h"
#include "base/text.h"

namespace route_router::live {
namespace {

using TableNumbers = std::vector<std::size_t>;

// One end of a table's range.
struct Bound {
  std::size_t table;
  bool is_upper;
  std::string value;
  std::string collation;  // of a text
};

// Tables that differ in a part which is constant in them all, such as their name, share no key.
std::vector<TableNumbers> group_by_constants(std::span<const KeySource> tables) {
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
  std::vector<TableNumbers> groups;
  groups.reserve(by_constants.size());
  for (auto& [constants, group] : by_constants) groups.push_back(std::move(group));
  return groups;
}

// PostgreSQL has no min() of a uuid or a bytea. An empty table has no bounds.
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
      index.order == Order::kCollation ? collation_of + (fmt::format("({})", least)) : "''";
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

// Of numbers in canonical form.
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
  std::vector<std::string> rows;
  for (const Bound& bound : bounds) {
    if (valid_utf8_prefix(bound.value) != bound.value.size()) return false;
    const std::string cells =
        std::to_string(rows.size()) + (bound.is_upper ? ", 1, " : ", 0, ") +
        sqltext::quote_literal(bound.value,
                               is_mysql ? sqltext::Syntax::kMySql : sqltext::Syntax::kPostgres);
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
void mark_meeting(const std::vector<Bound>& sorted, std::vector<bool>& must_read) {
  std::size_t open = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (sorted[i].is_upper) {
      --open;
    } else if (open++ > 0 || i + 1 == sorted.size() || sorted[i + 1].table != sorted[i].table) {
      must_read[sorted[i].table] = true;
    }
  }
}

void mark_group(Connection& connection, std::span<const KeySource> tables,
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
      mark_meeting(bounds, must_read);
      return;
    }
  }
  for (std::size_t table : group) must_read[table] = true;
}

}  // namespace

std::vector<std::size_t> tables_to_read(Connection& connection, std::span<const KeySource> tables,
                                        Clock::time_point deadline) {
  std::vector<bool> must_read(tables.size());
  for (const TableNumbers& group : group_by_constants(tables)) {
    if (group.size() > 1) mark_group(connection, tables, group, deadline, must_read);
  }
  TableNumbers numbers;
  for (std::size_t table = 0; table < tables.size(); ++table) {
    if (must_read[table] || !tables[table].is_unique) numbers.push_back(table);
  }
  return numbers;
}

}  // namespace route_router::live

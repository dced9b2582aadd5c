// A database server, as the checks on a live source see it: it runs a query and streams the rows as
// text. What to ask, and what the answers mean, is decided in this folder. The command implements
// a Connection on libpq and on libmariadb, and the extension on SPI.
#pragma once

#include <charconv>
#include <chrono>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "flink/schema/definition.h"

namespace route_router::live {

// UTF-8 text, but for MySQL's binary columns. A NULL has a null data(). Valid during the call.
using Row = std::span<const std::string_view>;
using RowHandler = std::function<void(Row)>;

// The integer that the cell starts with, or else 0.
template <typename Integer = int>
Integer integer_in(std::string_view cell) {
  Integer number = 0;
  std::from_chars(cell.data(), cell.data() + cell.size(), number);
  return number;
}

using Clock = std::chrono::steady_clock;
inline constexpr Clock::time_point kNoDeadline = Clock::time_point::max();

// The server would not run one query: a privilege is missing, row-level security applies, the
// table is gone, or the wait for a lock timed out. The connection is still good.
struct Refused : Error {
  explicit Refused(std::string reason) : Error(ErrorKind::kInvalidValue, std::move(reason)) {}
};

// A query met its deadline and was cancelled. The connection is still good.
struct OutOfTime : Error {
  OutOfTime() : Error(ErrorKind::kLimit, "the time budget ran out") {}
};

// What a PostgreSQL connection sets while it reads. No name or operator in a query can then be a
// user's, equal values are equal text, and a query fails where row-level security would hide rows.
struct Setting {
  const char* name;
  const char* value;
};
inline constexpr Setting kPostgresSettings[] = {
    {"search_path", "pg_catalog, pg_temp"},
    {"standard_conforming_strings", "on"},
    {"row_security", "off"},
    {"jit", "off"},
    {"DateStyle", "ISO"},
    {"TimeZone", "UTC"},
    {"extra_float_digits", "1"},
    {"bytea_output", "hex"},
};

// Whether a PostgreSQL error is one that Refused stands for: no privilege, no such table or
// column, a lock that was not had in time, or a table that this server cannot read, such as an
// unlogged one on a standby.
constexpr bool is_refusal(std::string_view sqlstate) {
  return sqlstate == "42501" || sqlstate == "42P01" || sqlstate == "42703" || sqlstate == "55P03" ||
         sqlstate == "0A000";
}

class Connection {
 public:
  virtual ~Connection() = default;

  // kMySql or kPostgres.
  virtual schema::Dialect dialect() const = 0;
  // Which server this is, for a report. Never holds a credential.
  virtual std::string description() const = 0;
  // Equal for two connections, of any accounts, on which one table id means one table.
  virtual std::string address() const { return description(); }

  // Runs `read` in a read-only transaction, so that all its queries see the same data.
  virtual void in_snapshot(const std::function<void()>& read) = 0;
  // Only within in_snapshot. Returns once every row has come; throws Error if any is missing.
  virtual void query(const std::string& sql, const RowHandler& on_row,
                     Clock::time_point deadline) = 0;
};

}  // namespace route_router::live

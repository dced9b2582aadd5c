// What is known of one table. Shards repeat a few shapes many times, so the shape stands apart.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"

namespace route_router::schema {

// How the types of columns are spelled.
enum class Dialect : std::uint8_t { kMySql, kPostgres, kFlink };

enum class Kind : std::uint8_t {
  kTable,
  kPartition,
  kPartitionedTable,
  kView,
  kForeignTable,
  kRemoteTable,  // a foreign table of a live catalog: it stands for the table behind it
};

// Whether a source captures the changes of such a table.
constexpr bool is_captured(Kind kind) {
  return kind == Kind::kTable || kind == Kind::kPartition || kind == Kind::kRemoteTable;
}

// What PostgreSQL logs of the old row in an UPDATE or a DELETE.
enum class ReplicaIdentity : std::uint8_t { kDefault, kNothing, kFull, kIndex };

// Whether and how a PostgreSQL table's changes reach the log. Unset where the input does not tell.
struct Logging {
  bool operator==(const Logging&) const = default;

  std::optional<bool> is_logged = {};
  std::optional<ReplicaIdentity> replica_identity = {};
};

// Of pg_class.relreplident. Unset for any other text.
constexpr std::optional<ReplicaIdentity> replica_identity_of(std::string_view letter) {
  const std::size_t at = std::string_view("dnfi").find(letter);
  if (letter.size() != 1 || at == std::string_view::npos) return std::nullopt;
  return static_cast<ReplicaIdentity>(at);
}

// Whether the server itself stores the rows of such a table.
constexpr bool holds_rows(Kind kind) { return kind == Kind::kTable || kind == Kind::kPartition; }

struct Column {
  auto operator<=>(const Column&) const = default;

  std::string name;
  std::string type;  // as the dialect spells it; for a domain, its base type
  bool nullable = true;
  bool generated = false;  // the table counts the value itself
  // The id of a sequence that it draws on along with other tables. Two tables' values can repeat
  // only if their sequences differ.
  std::string sequence = {};
  // As SQL, in the spelling of tables/inventory/ddl_spelling.h. Empty if it is NULL or not known.
  std::string default_value = {};
  // For a PostgreSQL type that a user or an extension made. Unset where the input does not tell.
  std::optional<bool> is_enum = {};
};

struct Shape {
  bool operator==(const Shape&) const = default;

  Dialect dialect = Dialect::kMySql;
  std::vector<Column> columns = {};
  // Empty if the table has none. Unset if that is not known, as for a foreign table.
  std::optional<std::vector<std::string>> primary_key = {};
  // What the source takes for the key of a table without a primary key. In MySQL it is the first
  // UNIQUE key, whose columns then count as NOT NULL (Debezium's CreateTableParserListener). In
  // PostgreSQL it is the first by name of the unique indexes on plain columns (JdbcConnection).
  std::vector<std::string> unique_key = {};
  Logging logging = {};
  // Beside a primary key, the unique keys that hold for all rows and have no nullable column. An
  // export does not tell of them.
  std::vector<std::vector<std::string>> other_keys = {};
};

struct Definition {
  std::string id;
  Kind kind = Kind::kTable;
  std::optional<Shape> shape = {};  // unset for a mere name
};

// As many as MySQL allows; PostgreSQL allows 1,600.
inline constexpr std::size_t kMaxColumns = 4096;
[[noreturn]] void throw_too_many_columns(std::string_view table);

// A definition as one JSON object, the form in which SQL and files of JSON lines hold it:
//
//   {"id": "shop.orders_1", "dialect": "mysql", "kind": "table", "primary_key": ["id"],
//    "columns": [{"name": "id", "type": "bigint", "nullable": false, "generated": true}]}
//
// A "primary_key" that is absent or null is not known; [] says that there is none. A foreign table
// that stands for the table behind it has "remote": true.
//
// Throws Error, which names the member at fault.
Definition read_definition(const Value& json);

Value to_value(const Definition& definition);

// As in the JSON form: "partitioned table", "postgres".
std::string_view name_of(Kind kind);
std::string_view name_of(Dialect dialect);

}  // namespace route_router::schema

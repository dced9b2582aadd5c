// What is known of one table. Shards repeat a few shapes many times, so the shape stands apart.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

struct Column {
  auto operator<=>(const Column&) const = default;

  std::string name;
  std::string type;  // as the dialect spells it; for a domain, its base type
  bool nullable = true;
  bool generated = false;  // the table counts the value itself
};

struct Shape {
  bool operator==(const Shape&) const = default;

  Dialect dialect = Dialect::kMySql;
  std::vector<Column> columns = {};
  // Empty if the table has none. Unset if that is not known, as for a foreign table.
  std::optional<std::vector<std::string>> primary_key = {};
  // The first UNIQUE key of a MySQL table that has no primary key. The source takes it for one, and
  // its columns for NOT NULL (Debezium's CreateTableParserListener).
  std::vector<std::string> unique_key = {};
};

struct Definition {
  std::string id;
  Kind kind = Kind::kTable;
  std::optional<Shape> shape = {};  // unset for a mere name
};

// As many as MySQL allows; PostgreSQL allows 1,600.
inline constexpr std::size_t kMaxColumns = 4096;
[[noreturn]] void throw_too_many_columns(std::string_view table);

}  // namespace route_router::schema

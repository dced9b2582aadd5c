// The tables that an audit is about.
//
// A table's id is the names of its database, its schema and itself, with dots between them. A table
// is either a mere name, as a list gives it, or has a shape: its columns and keys. Shards mostly
// have equal shapes, and those are stored once. An inventory numbers its tables in the order of
// their ids' bytes, and all later steps refer to a table by its number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/text_pool.h"
#include "flink/schema/definition.h"

namespace route_router::inventory {

// Adds a dot and the name. A name that holds a dot goes in double quotes, as in db."a.b", and an
// empty one is left out.
void append_part(std::string& id, std::string_view name);

std::string join_id(std::initializer_list<std::string_view> names);

// The names that join_id was given.
std::vector<std::string> split_id(std::string_view id);

// The id, with `database` before it unless it has more parts than a name within a database has: one
// in MySQL, and two in PostgreSQL.
std::string with_database(std::string_view id, std::string_view database, std::size_t own_parts);

// A statement of a dump that would change a table, and was not understood; or another sign that a
// part of the file is missing.
struct UnreadStatement {
  int line;
  std::string reason;  // never quotes a value from the dump
  std::optional<std::string> table_id;
};

// "line 7, about "shop.orders": the statement was not read, as ...".
std::string describe(const UnreadStatement& statement);

struct ShapeHash {
  std::size_t operator()(const std::vector<schema::Column>& columns) const;
  std::size_t operator()(const schema::Shape& shape) const;
};

// Keeps one copy of each distinct shape, which stays at its address.
class ShapePool {
 public:
  // Throws Error past kMaxDefinitionBytes.
  const schema::Shape* add(const schema::Shape& shape);
  bool empty() const { return shapes_.empty(); }

 private:
  std::unordered_set<schema::Shape, ShapeHash> shapes_;
  std::size_t bytes_ = 0;
};

class Inventory {
 public:
  Inventory() = default;
  // Tables without shapes. The ids are copied. Null, blank and repeated ones are left out.
  explicit Inventory(std::span<const std::string_view> ids);

  std::size_t size() const { return ids_.size(); }
  std::span<const std::string_view> ids() const { return ids_; }
  std::string_view id(std::size_t table) const { return ids_[table]; }
  std::optional<std::size_t> find(std::string_view id) const;

  schema::Kind kind(std::size_t table) const {
    return facts_.empty() ? schema::Kind::kTable : facts_[table].kind;
  }
  // Null for a mere name. Tables of equal shape get the same pointer.
  const schema::Shape* shape(std::size_t table) const {
    return facts_.empty() ? nullptr : facts_[table].shape;
  }
  bool has_definitions() const { return !shapes_.empty(); }
  schema::Definition definition(std::size_t table) const;

  // The hash of the counted ids, each followed by a line feed.
  std::string sha256() const;

  std::vector<UnreadStatement> unread;
  // Sentences on where the tables came from and what may be missing. A report shows them among
  // the things that were not checked.
  std::vector<std::string> caveats;
  // The ids of each parent and its partition, or a table that inherits from it. Only a dump and a
  // live catalog tell.
  std::optional<std::vector<std::pair<std::string, std::string>>> parents_and_children;

 private:
  friend class InventoryBuilder;

  struct Facts {
    schema::Kind kind;
    const schema::Shape* shape;
  };

  TextArena arena_;
  std::vector<std::string_view> ids_;
  std::vector<Facts> facts_;  // in step with `ids_`, or empty
  ShapePool shapes_;
};

// Whether an entry counts as a table in a report's rows, counts and hash.
//
// A dump or a catalog also has views and partitioned parents. They hold no rows, and are kept only
// to explain a pattern that names one. Every line of a table list counts, whatever its kind, since
// the list's hash stands for the file.
inline bool is_counted(const Inventory& tables, std::size_t table) {
  const schema::Kind kind = tables.kind(table);
  return !tables.has_definitions() ||
         (kind != schema::Kind::kView && kind != schema::Kind::kPartitionedTable);
}
std::size_t count_tables(const Inventory& tables);

// Collects definitions in any order, and keeps one copy of each distinct shape.
class InventoryBuilder {
 public:
  // A later definition of an id replaces an earlier one, unless it is a mere name.
  void add(const schema::Definition& definition);
  std::size_t size() const { return ids_.size(); }
  Inventory finish() &&;

 private:
  TextPool ids_;
  std::vector<Inventory::Facts> facts_;
  ShapePool shapes_;
};

// Finds out, for a reader, which sequences several tables draw on. Such tables never get the same
// value, so their columns keep the sequence's name. A sequence with one user is just that table's
// counter, and its column becomes `generated`.
class SequenceUsers {
 public:
  void add(std::string_view sequence, std::size_t table) {
    const std::size_t number = sequences_.add(sequence);
    if (number == users_.size()) users_.push_back(table);
    if (users_[number] != table) users_[number] = kSeveral;
  }

  // Sets the column's `generated` and `sequence`, once all users are added.
  void resolve(schema::Column& column) const {
    const auto number = column.sequence.empty() ? std::nullopt : sequences_.find(column.sequence);
    if (!number) return;
    column.generated = users_[*number] != kSeveral;
    if (column.generated) column.sequence.clear();
  }

 private:
  static constexpr std::size_t kSeveral = SIZE_MAX;

  TextPool sequences_;
  std::vector<std::size_t> users_;
};

inline constexpr std::size_t kMaxDefinedTables = 1000000;
// The memory of the definitions, where equal shapes count once.
inline constexpr std::size_t kMaxDefinitionBytes = std::size_t{500} << 20;

// The memory that the columns take.
std::size_t bytes_of(std::span<const schema::Column> columns);
// Throws Error past kMaxDefinedTables or kMaxDefinitionBytes.
void check_definition_limits(std::size_t tables, std::size_t bytes);

}  // namespace route_router::inventory

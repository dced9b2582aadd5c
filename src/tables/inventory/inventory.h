// The tables that an audit is about, numbered in the order of their ids' bytes. Everything that
// follows refers to a table by its number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_pool.h"
#include "flink/schema/definition.h"

namespace route_router::inventory {

// A statement of a dump that would change a table, and was not understood; or another sign that a
// part of the file is missing.
struct UnreadStatement {
  int line;
  std::string reason;  // never quotes a value from the dump
  std::optional<std::string> table_id;
};

// "line 7, about "shop.orders": the statement was not read, as ...".
std::string describe(const UnreadStatement& statement);

class Inventory {
 public:
  Inventory() = default;
  // Mere names, which are copied. Null, blank and repeated ones are left out.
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

  // Of the ids, each followed by a line feed.
  std::string sha256() const;

  std::vector<UnreadStatement> unread;
  // Sentences on where the tables came from and what may be missing, for the checks not made.
  std::vector<std::string> caveats;

 private:
  friend class InventoryBuilder;

  struct Facts {
    schema::Kind kind;
    const schema::Shape* shape;
  };

  TextArena arena_;
  std::vector<std::string_view> ids_;
  std::vector<Facts> facts_;  // in step with `ids_`, or empty
  std::deque<schema::Shape> shapes_;
};

class InventoryBuilder {
 public:
  // A later definition of an id replaces an earlier one, unless it is a mere name.
  void add(const schema::Definition& definition);
  Inventory finish() &&;

 private:
  TextPool ids_;
  std::vector<Inventory::Facts> facts_;
  TextPool shape_keys_;
  std::size_t shape_bytes_ = 0;
  std::deque<schema::Shape> shapes_;
};

}  // namespace route_router::inventory

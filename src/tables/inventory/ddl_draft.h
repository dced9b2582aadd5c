// A table's columns and keys while one statement builds or changes them. What the server would
// refuse throws NotUnderstood.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flink/schema/definition.h"

namespace route_router::inventory {

// In a draft, `sequence` is any sequence that the column draws on, and `generated` marks an
// identity or AUTO_INCREMENT. Only the script's end shows which sequences are shared.
using DraftColumn = schema::Column;

// For a table that inherits the column, or copies it without its identity.
inline void drop_identity(DraftColumn& column) {
  if (column.generated) column.sequence.clear();
  column.generated = false;
}

struct DraftKey {
  std::string name = {};  // of the constraint or the index; empty if none was given
  std::vector<std::string> columns = {};
};

struct DraftKeys {
  DraftKey primary;  // without columns if there is none
  std::vector<DraftKey> unique;
};

struct Draft {
  // MySQL ignores the letter case of a column's or an index's name.
  bool is_same_name(std::string_view a, std::string_view b) const;
  std::optional<std::size_t> find(std::string_view column) const;
  std::size_t position_of(std::string_view column) const;
  DraftColumn& column(std::string_view name) { return columns[position_of(name)]; }

  void rename_column(std::size_t position, const std::string& name);
  void drop_column(std::size_t position);

  void add_primary_key(DraftKey key);
  void add_unique_key(DraftKey key);
  // The name that PostgreSQL gives a unique key; `ending` is "key" or "idx".
  static std::string key_name(std::string_view table, const DraftKey& key, std::string_view ending);
  // Null if the table has no such key. It may well be another kind of index or constraint.
  DraftKey* key_named(std::string_view name);
  void drop_key(std::string_view name);

  schema::Dialect dialect;
  std::string table;  // its own name, after which PostgreSQL names its key
  std::vector<DraftColumn> columns = {};
  DraftKeys keys = {};
};

}  // namespace route_router::inventory

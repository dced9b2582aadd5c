// The tables whose columns, key or rows differ after a migration. What their sinks already hold was
// written the old way, so those sinks are loaded again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tables/merge/transformed_tables.h"

namespace route_router::migration {

// Tables that change alike.
struct TransformChange {
  std::vector<std::uint32_t> tables;
  // Of "columns", "types", "values", "key", "partitions" and "rows".
  std::vector<std::string> aspects = {};
  std::optional<bool> is_repartitioned = {};  // set if the sink's options for that are edited
  bool changes_table = false;                 // the sink's definition, and not only what it holds
  // Where the expressions stay: a part of one that the two versions read differently.
  std::optional<std::string> part = {};
};

class TransformChanges {
 public:
  // Only tables that reach a sink on both sides count.
  TransformChanges(const merge::TransformedTables& before, const merge::TransformedTables& after);

  const std::vector<TransformChange>& all() const { return changes_; }
  // Null if the table is transformed as before.
  const TransformChange* of(std::size_t table) const {
    return numbers_.empty() || numbers_[table] == 0 ? nullptr : &changes_[numbers_[table] - 1];
  }
  // Whether the old pipeline left the table's deleted rows in its sinks.
  bool kept_deleted_rows(std::size_t table) const {
    return !kept_deleted_rows_.empty() && kept_deleted_rows_[table];
  }

 private:
  std::vector<bool> kept_deleted_rows_;
  std::vector<TransformChange> changes_;
  std::vector<std::uint32_t> numbers_;  // for each table, from 1
};

}  // namespace route_router::migration

// Migration files, carried out on an inventory: the tables that they leave, and what each statement
// did on the way. change_reader.h makes one.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flink/schema/definition.h"
#include "tables/inventory/inventory.h"

namespace route_router::inventory {

// Lines and columns count from 1, and the end is that of the character after the last.
struct StatementSpan {
  std::uint32_t file;  // from 0, in the order of reading
  int line;
  int column;
  int end_line;
  int end_column;
};

// What one statement does to one table.
struct TableStep {
  enum class Removal : std::uint8_t {
    kNone,
    kTruncate,
    kDrop,      // by DROP TABLE
    kSomeRows,  // those of a MySQL partition
    kDropAlong  // with its database or its schema, or by being replaced
  };

  // The name that a column has after the step, if it is still there.
  std::string new_name_of(const std::string& column) const {
    for (const auto& [from, to] : renamed_columns) {
      if (from == column) return to;
    }
    return column;
  }

  std::uint32_t statement;
  std::string old_id;  // empty if it is created
  std::string id;      // empty if it is dropped
  // Null where there is no table, or its columns are not known. Equal shapes have one address.
  const schema::Shape* old_shape;
  const schema::Shape* shape;
  Removal removal = Removal::kNone;
  std::vector<std::pair<std::string, std::string>> renamed_columns = {};
  std::vector<std::string> restated_columns = {};  // by MySQL's CHANGE; their old names
};

// One table through all its names.
struct TableHistory {
  const std::string& first_id() const { return steps.front()->old_id; }
  const std::string& last_id() const { return steps.back()->id; }

  std::vector<const TableStep*> steps;
};

// A statement whose effect is not known, or not wholly.
struct StatementDoubt {
  std::uint32_t statement;
  bool is_unread;  // else it was understood, and only may do more than it shows
  std::string message;
  std::string hint;
  std::optional<std::string> table_id = {};
};

struct AppliedChange {
  const Inventory* before;
  schema::Dialect dialect;
  Inventory after = {};
  std::vector<StatementSpan> statements = {};  // those that a step or a doubt refers to
  std::deque<TableStep> steps = {};            // in order
  std::vector<TableHistory> tables = {};
  std::vector<StatementDoubt> doubts = {};
  ShapePool shapes = {};
};

}  // namespace route_router::inventory

// What a table delivers once its transforms have run: columns, key, and where each value comes
// from. It depends only on the table's shape and on the rules that match it, so shards share one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "flink/pipeline/transforms.h"
#include "flink/schema/definition.h"
#include "flink/schema/source_types.h"
#include "flink/schema/type.h"

namespace route_router::merge {

enum class Origin : std::uint8_t {
  kSource,    // a column of the table, perhaps renamed
  kName,      // a part of the table's id, such as __table_name__, or a text joined from such parts
  kConstant,  // a literal, or NULL
  kComputed,  // anything else, also a column that differs between the rules that take rows
};

// Whether rows that differ in one of the table's columns differ in a column computed from it.
enum class Keeping : std::uint8_t { kNot, kPerhaps, kSurely };

// One of the values that a computed text is joined from.
struct Piece {
  bool is_column() const {
    return !is_fixed && expression->kind == pipeline::Expression::Kind::kColumn;
  }

  const pipeline::Expression* expression;
  schema::Type type;
  bool is_fixed;  // a literal or a part of the id, which fixed_value() takes
};

// Its names and pointers are into the table's shape and the compiled transforms.
struct OutputColumn {
  std::string_view name;
  schema::Type type = {};
  Origin origin = Origin::kSource;
  // For kSource: the column's name in the table and, if the shape is known, its definition.
  std::string_view source_name = {};
  const schema::Column* source = nullptr;
  // For the other origins. Null for a NULL that no rule spells, and where rules differ.
  const pipeline::Expression* expression = nullptr;
  bool generated = false;  // it is, or is computed from, a value that the table counts itself
  std::string_view sequence = {};  // likewise, from one that it draws along with other tables
  bool computes_null = false;      // the expression can give NULL for a NULL
  // For kComputed with an expression. What is not joined is one piece.
  std::vector<Piece> pieces = {};
  std::map<std::string_view, Keeping> kept = {};  // by the names that the expression uses
};

// Columns in order, which can also be found by name.
class OutputColumns {
 public:
  // One that has the name of an earlier one takes its place.
  void put(OutputColumn column);
  const OutputColumn* find(std::string_view name) const;

  auto begin() const { return columns_.begin(); }
  auto end() const { return columns_.end(); }
  std::size_t size() const { return columns_.size(); }

 private:
  std::vector<OutputColumn> columns_;
  std::unordered_map<std::string_view, std::uint32_t> places_;
};

// The names that an expression may use. `aliases` hide the table's own columns, and may be null.
struct Scope {
  const OutputColumn* find(std::string_view name) const;
  expression::Column operator()(std::string_view name) const;

  const OutputColumns& own;
  const OutputColumns* aliases;
  const pipeline::Transforms& transforms;
};

// Something that stops the job when a table's transforms meet its columns.
struct OutputFault {
  enum class Kind : std::uint8_t {
    kMissingColumn,
    kMissingKeyColumn,  // stops the job only if the table is the first of its sink
    kRefused,           // the rules conflict, or an expression fails
  };

  Kind kind;
  std::uint32_t rule;    // the transform, from 0
  std::string_view key;  // of that rule: "projection", "filter" or "primary-keys"
  std::string column;    // if one is at fault
  std::string reason;    // follows "the projection of transform 2"
  std::string hint = {};
  std::string part = {};  // of the expression, if one is at fault
};

// What is wrong or not known about an expression that does not stop the job at once.
struct ExpressionDoubt {
  std::uint32_t rule;
  std::string_view key;
  expression::Problem problem;
};

// "the projection of transform 2 uses ..."
std::string describe(const OutputFault& fault);

struct Output {
  // Whether `columns` are all that the table delivers.
  bool is_complete() const { return is_understood && !has_unknown_columns; }

  const schema::Shape* shape = nullptr;  // null for a mere name
  pipeline::AppliedRules rules = {};
  OutputColumns columns = {};
  bool has_unknown_columns = false;  // a mere name's own columns pass too
  bool is_understood = true;         // every projection was parsed
  // Empty if there is none; unset if that is not known.
  std::optional<std::vector<std::string>> key = {};
  std::vector<OutputFault> faults = {};
  std::vector<ExpressionDoubt> doubts = {};
  // What this version reads in its own way, in the computed columns and in the filters.
  expression::Quirks value_quirks = {};
  expression::Quirks row_quirks = {};
};

Output make_output(const schema::Shape* shape, pipeline::RuleList matching,
                   const pipeline::Transforms& transforms, const schema::TypeOptions& options);

// A table's own columns, with Flink CDC's types. None for a null shape.
OutputColumns source_columns(const schema::Shape* shape, const schema::TypeOptions& options);

// The value that a kName or kConstant column has in every row of the table with that emitted id.
// Unset is NULL.
std::optional<std::string> fixed_value(const OutputColumn& column, std::string_view emitted,
                                       const pipeline::Transforms& transforms);
std::optional<std::string> fixed_value(const pipeline::Expression& expression,
                                       std::string_view emitted,
                                       const pipeline::Transforms& transforms);

// The column of `columns` whose name differs from `name` only in letter case, as a hint; or none.
std::string hint_at_name(std::string_view name, const OutputColumns& columns);

// Equal for columns that get their values in the same way.
std::string origin_text(const OutputColumn& column);

}  // namespace route_router::merge

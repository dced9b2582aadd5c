// What Flink CDC makes of one expression. It must pass four gates:
//
//   1. Calcite parses it (syntax.h).
//   2. In a projection, Calcite gives it a type and adds casts (validation.cpp).
//   3. It is spelled as Java and compiled (java.cpp, calls.cpp).
//   4. It runs on each row (the same, and surprises.cpp for what runs otherwise than in SQL).
//
// Where a type or a function is not known, nothing is claimed of the parts that depend on it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "flink/expression/syntax.h"
#include "flink/schema/type.h"
#include "flink/version.h"

namespace route_router::expression {

using Traits = Version::Expression;

// What all expressions of a pipeline have in common.
struct Language {
  const Version* version;
  std::set<std::string, std::less<>> user_functions = {};  // in upper case
  bool may_have_more_functions = false;                    // the pipeline does not show them all
  int max_decimal_digits = 19;
};

// What a name in an expression stands for.
struct Column {
  schema::Type type = {};
  bool can_be_null = false;  // a computed column's type is nullable, whatever its values are
  bool is_alias = false;     // only the projection has it, and the table has not
};
using Columns = std::function<Column(std::string_view name)>;

enum class Role : std::uint8_t { kProjection, kFilter };

struct Problem {
  enum class Kind : std::uint8_t {
    kFails,        // at the latest on the first row that reaches the part
    kFailsOnNull,  // on a row where `column` is NULL
    kOneResult,    // a comparison is never true, or always
    kDiffers,      // in another way it means something else than in SQL
    kNotChecked,
  };

  bool is_odd() const { return kind == Kind::kOneResult || kind == Kind::kDiffers; }

  Kind kind;
  std::string part;    // the part at fault, as shown() gives it
  std::string column;  // the first that the part uses, if any
  std::string reason;  // follows "the filter of transform 2"
  std::string hint;
  std::optional<Release> mended_in = {};  // the first later release without the problem
};

// The parts that some version reads in its own way, each with that way. Two versions give the same
// results if these are equal.
using Quirks = std::set<std::pair<std::string, std::string_view>>;

struct Examination {
  schema::Type type;  // of the column that a projection's expression gives
  bool can_be_null = false;
  std::vector<Problem> problems;
  Quirks quirks;
};

Examination examine(const Expression& expression, Role role, const Columns& columns,
                    const Language& language);

// The type alone. That of a column is its own.
schema::Type type_of(const Expression& expression, const Columns& columns,
                     const Language& language);

// What stops the job at a column that a projection only passes on, be it by `*`.
std::optional<Problem> examine_passed_column(std::string_view name, bool has_alias,
                                             const Traits& traits);

}  // namespace route_router::expression

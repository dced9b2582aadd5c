// The built-in functions and operators, as two tables. Calcite checks a projection against the
// first (TransformSqlOperatorTable). Every call then needs a Java method from the second
// (SystemFunctionUtils, and from 3.6 functions/impl). The two often disagree.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flink/schema/type.h"
#include "flink/version.h"

namespace route_router::expression {

// The last release of what no release has dropped.
inline constexpr Release kStillThere = "9";

struct Function {
  bool is_modelled() const { return result != "?"; }

  std::string_view names;
  // Families of types, with "|" between the forms and "..." after one that repeats.
  std::string_view operands;
  // A class as for Method, or "#n" for the type of operand n. It is empty where validation.cpp has
  // a rule for the function, and "?" where nothing has.
  std::string_view result;
  Release since = "3.1";
};

struct Method {
  std::string_view names;
  // Classes, of which the primitive ones are in lower case. A NULL throws in those, and in one with
  // "!" after it. "..." comes after one that repeats.
  std::string_view parameters;
  std::string_view result;
  // If not empty, there is a method for each of these, with T the class and t its primitive.
  std::string_view each = {};
  Release since = "3.1";
  Release last = kStillThere;
};

// A parameter or the result of a method.
struct JavaClass {
  schema::Type type;  // unknown for Object, Number and Temporal
  std::string_view name;
  bool is_primitive = false;
  bool throws_on_null = false;
};

struct Overload {
  std::vector<JavaClass> parameters;
  JavaClass result;
};

// Null if the release lacks it. The names are those of Expression::text, or "CAST".
const Function* find_function(std::string_view name, Release release);
bool is_in_some_release(std::string_view name);
// What to write for a function that is lacking.
std::string hint_at_function(std::string_view name);

// The words of a form or a list of parameters for `count` operands. None if it has another number.
std::optional<std::vector<std::string_view>> expand(std::string_view form, std::size_t count);

// The type that a class's name stands for.
schema::Type type_of_class(std::string_view name);

// The methods for a call with `count` arguments, in the order in which Java prefers them.
std::vector<Overload> find_overloads(std::string_view name, std::size_t count, Release release);

}  // namespace route_router::expression

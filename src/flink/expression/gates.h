// What the gates of examine.h share. Only they include this.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "flink/expression/examine.h"
#include "flink/expression/functions.h"

namespace route_router::expression {

// What a part of an expression gives in Java.
struct Value {
  bool has_class() const { return type.is_known() || is_object; }
  bool is_known() const { return has_class() || is_always_null; }

  // The type whose Java class it has. Decimals of several scales have the scale -1.
  schema::Type type = {};
  bool is_primitive = false;
  bool is_object = false;  // the compiler knows no class; `type` is that of the running value
  bool is_always_null = false;
  const Expression* null_source = nullptr;  // an unguarded column, or a NULL, that can make it NULL
  const Expression* string = nullptr;       // the literal, if it is one
  schema::Root text_of = schema::Root::kUnknown;  // what was cast to give this text
};
using Values = std::span<const Value>;

inline Value primitive(schema::Root root) { return {.type = {root}, .is_primitive = true}; }

// One expression on its way through the gates.
struct Context {
  // Gives an unknown value, so that one fault is reported once.
  Value fail(const Expression& part, std::string reason, std::string hint = {}) {
    report(Problem::Kind::kFails, part, std::move(reason), std::move(hint));
    return {};
  }
  void warn(const Expression& part, std::string reason, std::string hint = {}) {
    report(Problem::Kind::kDiffers, part, std::move(reason), std::move(hint));
  }
  void report(Problem::Kind kind, const Expression& part, std::string reason, std::string hint,
              std::string_view column = {});
  // For a result that changes with the version though neither is wrong. `way` is a literal.
  void note_quirk(const Expression& part, std::string_view way);
  // Reports that `part` throws, if its operand can be NULL.
  void need_value(const Expression& operand, const Value& value, const Expression& part);

  // One root for each Java class: of a running value, and as the compiler sees it.
  schema::Root class_of(const schema::Type& type) const;
  schema::Root class_of(const Value& value) const {
    return value.is_object ? schema::Root::kUnknown : class_of(value.type);
  }
  // Whether Java's operators take it. They widen such numbers in the order of Root.
  bool is_number(const Value& value) const {
    const schema::Type type{class_of(value)};
    return type.is_integer() || type.is_approximate();
  }

  Role role;
  const Columns& columns;
  const Language& language;
  const Traits& traits = language.version->expression;
  Release release = language.version->release;
  bool drops_parentheses = !traits.keeps_parentheses;  // in the part at hand
  Examination result = {};
};

inline constexpr std::string_view kTimeUnits = "YEAR MONTH DAY HOUR MINUTE SECOND";
inline constexpr char kHintAtUnit[] = "Count in YEAR, MONTH, DAY, HOUR, MINUTE or SECOND.";

// A reason that begins with the part: "has qty + 1, which ...".
template <typename... Arguments>
std::string has(const Expression& part, fmt::format_string<Arguments...> rest,
                Arguments&&... arguments) {
  return "has " + shown(part) + ", " + fmt::format(rest, std::forward<Arguments>(arguments)...);
}
// "qty (INT)"
std::string shown_with_type(const Expression& expression, const schema::Type& type);
// "Write CAST(qty AS BIGINT)."
std::string hint_at_cast(const Expression& expression, const schema::Type& type);
// How to write `expression`, which has the type `from`, so that it has the type `to`.
std::string hint_at_type(const Expression& expression, const schema::Type& from,
                         const schema::Type& to, const Traits& traits);

// validation.cpp. Fills in the types of the parts that Calcite sees, and adds its casts.
void validate(Expression& expression, Context& context);

// Null for a call that is not built in or not modelled, and for a sign.
const Function* find_modelled_function(const Expression& call, const Language& language);

// java.cpp
void run_as_java(const Expression& expression, Context& context);

// calls.cpp. For a built-in function or operator that evaluates all its operands.
Value value_of_call(const Expression& call, Values operands, Context& context);

// surprises.cpp. Those that give a bool say whether the job gets past the part.
bool check_grouping(const Expression& call, Context& context);
bool check_string(const Expression& string, Context& context);
bool check_arguments(const Expression& call, Values arguments, Context& context);
Value value_of_cast(const Expression& cast, const Value& operand, Context& context);
// JaninoCompiler.isExpressionNullable, which decides how AND and OR are spelled.
bool seems_nullable(const Expression& part, const Context& context);

}  // namespace route_router::expression

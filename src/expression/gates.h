// What the gates of examine.h share. Only they include this.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "expression/examine.h"

namespace route_router::expression {

// One expression on its way through the gates.
struct Context {
  void fail(const Expression& part, std::string reason, std::string hint = {}) {
    report(Problem::Kind::kFails, part, std::move(reason), std::move(hint));
  }
  void warn(const Expression& part, std::string reason, std::string hint = {}) {
    report(Problem::Kind::kDiffers, part, std::move(reason), std::move(hint));
  }
  void report(Problem::Kind kind, const Expression& part, std::string reason, std::string hint,
              std::string_view column = {});
  // For a result that changes with the version though neither is wrong. `way` is a literal.
  void note_quirk(const Expression& part, std::string_view way);

  Role role;
  const Columns& columns;
  const Language& language;
  const Traits& traits = language.traits;
  Examination result = {};
};

// What a part of an expression gives in Java.
struct Value {
  bool is_known() const { return type.is_known() || is_object || is_always_null; }

  // The type whose Java class it has. Decimals of several scales have the scale -1.
  schema::Type type = {};
  bool is_primitive = false;
  bool is_object = false;  // the compiler knows no class; `type` is that of the running value
  bool is_always_null = false;
  const Expression* null_source = nullptr;  // an unguarded column, or a NULL, that can make it NULL
  const Expression* string = nullptr;       // the literal, if it is one
  schema::Root text_of = schema::Root::kUnknown;  // what was cast to give this text
};

// "qty (INT)", and a type as CAST must spell it.
std::string shown_with_type(const Expression& expression, const schema::Type& type);
std::string spell_cast(const Expression& expression, const schema::Type& type);
// How to write `expression`, which has the type `from`, so that it has the type `to`.
std::string hint_at_type(const Expression& expression, const schema::Type& from,
                         const schema::Type& to, const Traits& traits);

// Gate 2. Fills in the types of the parts that Calcite sees, and adds its casts.
void validate(Expression& expression, Context& context);

// Gates 3 and 4.
void run_as_java(const Expression& expression, Context& context);

// The checks of surprises.cpp. Those that give a bool say whether the job gets past the part.
bool check_grouping(const Expression& call, Context& context);
bool check_string(const Expression& string, Context& context);
bool check_arguments(const Expression& call, std::span<const Value> arguments, Context& context);
// Gives the value of the cast.
Value check_cast(const Expression& cast, const Value& operand, Context& context);

}  // namespace route_router::expression

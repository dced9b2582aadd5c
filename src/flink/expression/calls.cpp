// What Java makes of one operator or function, given the values of its operands: arithmetic,
// comparisons, and the choice among a method's overloads.
#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.h"
#include "flink/expression/functions.h"
#include "flink/expression/gates.h"

namespace route_router::expression {
namespace {

using schema::Root;
using schema::Type;
using enum Expression::Kind;

// Whether the class extends Number.
bool is_number_class(Root root, const Traits& traits) {
  return Type{root}.is_number() && (root != Root::kDecimal || traits.has_big_decimal);
}

// Without intervals of its own, a version adds the bare count.
Value value_of_interval_sum(const Expression& call, Values values, Context& context) {
  const std::size_t at = call.operands[0].is_interval() ? 1 : 0;
  const Expression& operand = call.operands[at];
  const Expression& interval = call.operands[1 - at];
  const Value& value = values[at];
  std::string_view unit = interval.operands.back().text;
  if (unit.ends_with('S')) unit.remove_suffix(1);
  const char* hint = "Write TIMESTAMPADD(DAY, count, timestamp), or with another unit.";
  if (!is_listed(unit, kTimeUnits)) {
    return context.fail(interval, has(interval, "whose unit Flink CDC lacks"), kHintAtUnit);
  }
  if (context.role == Role::kProjection && unit != "SECOND" &&
      std::ranges::count_if(interval.operands.front().text, is_digit) > 2) {
    return context.fail(interval, has(interval, "whose count has more than two digits"), hint);
  }
  if (!value.has_class()) return {};
  if (context.traits.has_intervals ? context.class_of(value) < Root::kDate
                                   : !context.is_number(value)) {
    return context.fail(call, "cannot add an INTERVAL to " + shown_with_type(operand, value.type),
                        hint);
  }
  if (context.traits.has_intervals) return {.type = value.type, .null_source = value.null_source};
  context.need_value(operand, value, call);
  if (value.type.root != Root::kDate || unit != "DAY") {
    context.warn(call, has(call, "whose unit is ignored"), hint);
  }
  return {.type = value.type, .is_primitive = true};
}

std::string hint_at_arithmetic(const Expression& call, Values values, const Context& context) {
  const Traits& traits = context.traits;
  const std::size_t at = context.is_number(values[0]) ? 1 : 0;
  const Expression& operand = call.operands[at];
  const Type& type = values[at].type;
  const Value& other = values[1 - at];
  if (!traits.has_cast || type.root > Root::kVarChar || operand.is_null()) {
    return "Compute with integers, FLOAT or DOUBLE.";
  }
  if (values[at].is_object) {
    return hint_at_cast(operand, type.is_known() ? type : Type{Root::kDouble});
  }
  const bool stays_exact = traits.has_decimal_arithmetic && !call.is_call("%") &&
                           (!call.is_call("/") || traits.rescales_decimals);
  if (stays_exact && type.root == Root::kDecimal && context.is_number(other)) {
    const Type decimal{Root::kDecimal, 19, other.type.is_integer() ? 0 : 6};
    return hint_at_type(call.operands[1 - at], other.type, decimal, traits);
  }
  return hint_at_type(operand, type, {call.is_call("%") ? Root::kBigInt : Root::kDouble}, traits) +
         (context.is_number(other) ? "" : " Cast the other side too.");
}

// Of the result of a BigDecimal's method.
int scale_of_arithmetic(const Expression& call, int left, int right) {
  if (left < 0 || right < 0) return -1;
  if (call.is_call("*")) return left + right;
  return call.is_call("/") ? left : std::max(left, right);
}

Value value_of_arithmetic(const Expression& call, Values values, Context& context) {
  const Expression& left = call.operands[0];
  const Expression& right = call.operands[1];
  if (left.is_interval() || right.is_interval()) {
    return value_of_interval_sum(call, values, context);
  }
  const Root a = context.class_of(values[0]);
  const Root b = context.class_of(values[1]);
  const bool are_known = values[0].is_known() && values[1].is_known();
  const bool is_method = context.traits.has_decimal_arithmetic &&
                         call.type.root == Root::kDecimal && !call.is_call("%");
  if (call.is_call("+") && !are_known) return {};
  if (call.is_call("+") && !is_method && (a == Root::kVarChar || b == Root::kVarChar)) {
    return {schema::string_type()};
  }
  const bool are_decimals = is_method && a == Root::kDecimal && b == Root::kDecimal;
  if (are_known && !are_decimals &&
      !(context.is_number(values[0]) && context.is_number(values[1]))) {
    return context.fail(
        call,
        fmt::format("cannot compute {} {} {}", shown_with_type(left, values[0].type), call.text,
                    shown_with_type(right, values[1].type)),
        hint_at_arithmetic(call, values, context));
  }
  context.need_value(left, values[0], call);
  context.need_value(right, values[1], call);
  if (!are_known) return {};
  if (are_decimals) {
    return {
        {Root::kDecimal, 0, scale_of_arithmetic(call, values[0].type.scale, values[1].type.scale)}};
  }
  const Root root = std::max({Root::kInt, a, b});
  if (root <= Root::kBigInt && is_listed(call.text, "/ %") && right.kind == kNumber &&
      right.text == "0") {
    return context.fail(call, has(call, "which divides by zero"));
  }
  return primitive(root);
}

// Whether it is a literal that the narrower type surely holds.
bool survives_cast(const Expression& number, const Type& to) {
  if (number.kind != kNumber) return false;
  const int whole =
      static_cast<int>(std::min(number.text.find_first_of(".eE"), number.text.size()));
  const int scale = std::max(static_cast<int>(number.text.size()) - whole - 1, 0);
  if (to.root == Root::kDecimal) return scale <= to.scale && whole <= to.size - to.scale;
  return to.root == Root::kFloat || (scale == 0 && whole <= (to.root == Root::kTinyInt ? 2 : 4));
}

// The reason and the hint for comparing the first operand with another, whose class differs.
std::pair<std::string, std::string> describe_mismatch(const Expression& call, Values values,
                                                      std::size_t changed, const Traits& traits) {
  std::size_t kept = 0;
  if (call.operands[0].kind == kString || call.operands[0].kind == kNumber) {
    std::swap(kept, changed);
  }
  const auto side = [&](std::size_t at) {
    return shown_with_type(call.operands[at], values[at].type);
  };
  std::string reason = fmt::format("compares {} with {}", side(kept), side(changed));
  const Root from = values[changed].type.root;
  const Root to = values[kept].type.root;
  const bool narrows = Root::kBoolean < to && to < from && from <= Root::kDouble;
  if (narrows && !survives_cast(call.operands[changed], values[kept].type)) {
    std::swap(kept, changed);
  }
  return {std::move(reason),
          hint_at_type(call.operands[changed], values[changed].type, values[kept].type, traits)};
}

// Java's equals, to which a Long is never an Integer.
void check_equality(const Expression& call, Values values, Context& context) {
  const bool is_equals = call.is_call("=") || call.is_call("IS NOT DISTINCT FROM");
  const char* outcome = is_equals ? "never" : "always";
  if (is_listed(call.text, "= <>") && std::ranges::any_of(call.operands, &Expression::is_null)) {
    const Expression& other = call.operands[call.operands[0].is_null() ? 1 : 0];
    return context.report(
        Problem::Kind::kOneResult, call,
        fmt::format("compares {} with NULL, which is {} true", shown(other), outcome),
        is_equals ? "Write IS NULL." : "Write IS NOT NULL.");
  }
  const Type& a = values[0].type;
  const Type& b = values[1].type;
  const bool scales_differ =
      context.traits.has_big_decimal && a.scale != b.scale && std::min(a.scale, b.scale) >= 0;
  if (a.is_known() && b.is_known() &&
      (context.class_of(a) != context.class_of(b) || scales_differ)) {
    auto [reason, hint] = describe_mismatch(call, values, 1, context.traits);
    context.report(
        Problem::Kind::kOneResult, call,
        fmt::format("{}, and to Flink CDC {} is then {} true", reason, quote(call.text), outcome),
        std::move(hint));
  }
}

void check_order(const Expression& call, Values values, Context& context) {
  const Traits& traits = context.traits;
  const Root a = context.class_of(values[0].type);
  const Root b = context.class_of(values[1].type);
  const bool is_ordered = traits.compares_objects
                              ? (a == b && a != Root::kVarBinary) ||
                                    (is_number_class(a, traits) && is_number_class(b, traits))
                              : context.is_number(values[0]) && context.is_number(values[1]);
  if (a != Root::kUnknown && b != Root::kUnknown && !is_ordered) {
    auto [reason, hint] = describe_mismatch(call, values, 1, traits);
    const bool casts = traits.compares_objects && a != b;
    context.fail(call,
                 fmt::format("{}, which Flink CDC cannot do with {}", reason, quote(call.text)),
                 casts ? std::move(hint) : "Compare integers, FLOAT or DOUBLE, or use BETWEEN.");
  } else if (!traits.compares_objects) {
    for (const std::size_t at : {0, 1}) context.need_value(call.operands[at], values[at], call);
  }
}

// Both are cast to the type that Calcite gives.
Value value_of_null_function(const Expression& call, Values values, Context& context) {
  if (call.is_call("NULLIF")) {
    return {.type = call.operands[0].type, .null_source = values[0].null_source};
  }
  // Two kinds of timestamp are one to Calcite, and the cast of the second then throws.
  if (values[1].type.is_timestamp() && call.type.is_known() &&
      values[1].type.root != call.type.root) {
    context.need_value(call.operands[0], values[0], call);
  }
  return {.type = call.type,
          .null_source = values[1].null_source == nullptr ? nullptr : values[0].null_source};
}

bool fits(const Value& value, const JavaClass& parameter, const Context& context) {
  if (!value.has_class()) return !value.is_always_null || !parameter.is_primitive;
  const Root given = context.class_of(value);
  const Root wanted = context.class_of(parameter.type);
  if (parameter.name == "Object") return true;
  if (parameter.name == "Number") return is_number_class(given, context.traits);
  // A choice between two kinds of timestamp is a Temporal too.
  if (parameter.name == "Temporal") {
    return given >= Root::kDate || (value.is_object && !value.type.is_known());
  }
  return given == wanted || (parameter.is_primitive && context.is_number(value) && given < wanted);
}

bool is_list_or_range(const Expression& call) {
  return call.text.ends_with("IN") || call.text.ends_with("BETWEEN");
}

Value refuse_argument(const Expression& call, Values values, std::size_t at, Type wanted,
                      Context& context) {
  const Expression& operand = call.operands[at];
  const Value& value = values[at];
  if (is_list_or_range(call) && at > 0 && !value.is_object) {
    const auto [reason, hint] = describe_mismatch(call, values, at, context.traits);
    return context.fail(call,
                        fmt::format("{}, and {} does not compile for two types", reason, call.text),
                        hint + " All its values need one type.");
  }
  if (value.is_object) {
    return context.fail(
        call, has(call, "which does not compile as Java knows no type for {}", shown(operand)),
        hint_at_type(operand, value.type, value.type.is_known() ? value.type : wanted,
                     context.traits));
  }
  if (value.type.root == Root::kDecimal && !wanted.is_text()) wanted = {Root::kDouble};
  if (is_list_or_range(call)) wanted = {Root::kInt};
  const bool has_cure = !is_list_or_range(call) || value.type.is_integer();
  return context.fail(call,
                      fmt::format("gives {} to {}, which cannot take it",
                                  shown_with_type(operand, value.type), call.text),
                      has_cure ? hint_at_type(operand, value.type, wanted, context.traits)
                               : "Write a comparison for each value.");
}

// Of what ABS, CEIL, FLOOR or ROUND makes of a decimal.
int scale_of_rounding(const Expression& call, int scale, const Traits& traits) {
  if (!call.is_call("ROUND")) return call.is_call("ABS") ? scale : 0;
  if (!traits.rounds_to_scale) return scale;
  if (call.operands.size() == 1) return 0;
  int places = -1;
  const std::string& text = call.operands[1].text;
  std::from_chars(text.data(), text.data() + text.size(), places);
  return places;
}

Value value_of_method(const Expression& call, Values values, Context& context) {
  const std::vector<Overload> overloads = find_overloads(call.text, values.size(), context.release);
  if (overloads.empty()) {
    return context.fail(
        call, has(call, "and {} does not take {}", call.text, amount(values.size(), "argument")),
        call.is_call("ROUND") ? "Write ROUND(number, 0)." : "");
  }
  const bool are_known = std::ranges::all_of(values, &Value::is_known);
  // The casts that Calcite adds to these depend on every operand.
  if (!are_known && is_list_or_range(call) && context.role == Role::kProjection) {
    return primitive(Root::kBoolean);
  }

  // The overload that fits the longest run of arguments.
  const Overload* best = &overloads.front();
  std::size_t fitting = 0;
  for (const Overload& overload : overloads) {
    std::size_t count = 0;
    while (count < values.size() && fits(values[count], overload.parameters[count], context)) {
      ++count;
    }
    if (count > fitting) best = &overload;
    fitting = std::max(fitting, count);
  }
  if (fitting < values.size()) {
    return refuse_argument(call, values, fitting, best->parameters[fitting].type, context);
  }
  if (!check_arguments(call, values, context)) return {};

  const Type& type = best->result.type;
  Value result{type, best->result.is_primitive ||
                         (type.root != Root::kInt && context.class_of(type) == Root::kInt)};
  const bool passes_null = !result.is_primitive && !is_listed(call.text, "CONCAT || CONCAT_WS");
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (best->parameters[at].throws_on_null) {
      context.need_value(call.operands[at], values[at], call);
    } else if (passes_null && result.null_source == nullptr) {
      result.null_source = values[at].null_source;
    }
  }
  if (type.root == Root::kDecimal) {
    result.type.scale = scale_of_rounding(call, values[0].type.scale, context.traits);
  }
  const bool varies = std::ranges::any_of(
      overloads, [&](const Overload& each) { return each.result.type != type; });
  return varies && !std::ranges::all_of(values, &Value::has_class) ? Value{} : result;
}

}  // namespace

Value value_of_call(const Expression& call, Values operands, Context& context) {
  if (call.is_arithmetic()) return value_of_arithmetic(call, operands, context);
  if (is_listed(call.text, "IFNULL NULLIF") && operands.size() == 2) {
    return value_of_null_function(call, operands, context);
  }
  if (is_listed(call.text, "< <= > >=")) {
    check_order(call, operands, context);
  } else if (is_listed(call.text, "= <>") || call.text.ends_with("DISTINCT FROM")) {
    check_equality(call, operands, context);
  } else {
    return value_of_method(call, operands, context);
  }
  return primitive(Root::kBoolean);
}

}  // namespace route_router::expression

// Gates 3 and 4: the expression as Java. Flink CDC spells it out part by part (JaninoCompiler), so
// Java's rules of classes, overloads and unboxing decide whether it compiles and what a NULL does.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <set>
#include <utility>

#include "base/text.h"
#include "expression/functions.h"
#include "expression/gates.h"
#include "expression/words.h"

namespace route_router::expression {
namespace {

using schema::Root;
using schema::Type;
using enum Expression::Kind;
using Names = std::multiset<std::string_view>;

Value primitive(Root root) { return {.type = {root}, .is_primitive = true}; }

// Java widens these into each other, in the order of Root.
bool is_java_number(Root root) {
  return root >= Root::kTinyInt && root <= Root::kDouble && root != Root::kDecimal;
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

// The columns that cannot be NULL where the condition came out as `outcome`. In doubt a column
// counts as guarded, so that no guard that works gets a warning.
Names guarded_by(const Expression& condition, bool outcome) {
  if (condition.is_call("NOT")) return guarded_by(condition.operands.front(), !outcome);
  if (condition.is_call("AND") || condition.is_call("OR")) {
    const bool holds_for_all = condition.is_call("AND") == outcome;
    Names names = guarded_by(condition.operands.front(), outcome);
    for (const Expression& operand : std::span(condition.operands).subspan(1)) {
      Names more = guarded_by(operand, outcome);
      if (holds_for_all) {
        names.merge(more);
      } else {
        std::erase_if(names, [&](std::string_view name) { return !more.contains(name); });
      }
    }
    return names;
  }
  const bool is_true_of_null =
      condition.kind == kCall &&
      (condition.text == "IS NULL" || condition.text == "<>" || condition.text == "IS UNKNOWN" ||
       condition.text.starts_with("NOT ") || condition.text == "IS NOT TRUE" ||
       condition.text == "IS NOT FALSE");
  bool guards = outcome != is_true_of_null;
  Names names;
  for_each_part(condition, [&](const Expression& part) {
    if (part.kind == kColumn) names.insert(part.text);
    guards = guards || (part.kind == kCall && (is_listed(part.text, "COALESCE IFNULL IF CASE") ||
                                               !is_in_some_release(part.text)));
  });
  return guards ? names : Names();
}

class JavaRun {
 public:
  explicit JavaRun(Context& context) : context_(context), traits_(context.traits) {}

  void run(const Expression& whole) {
    const Value value = value_of(whole);
    context_.result.can_be_null = value.null_source != nullptr;
    if (context_.role == Role::kFilter) return use_as_condition(whole, value, whole);
    const Type& type = context_.result.type;

    if (!type.is_known() || (!value.type.is_known() && !value.is_object)) return;
    if (value.is_object || class_of(value.type) != class_of(type)) {
      const std::string given =
          value.is_object ? "values of several types"
                          : name_of(Type{value.type.root}.is_exact() || value.type.is_approximate()
                                        ? Type{value.type.root}
                                        : value.type);
      context_.fail(whole,
                    fmt::format("has {}, which is {} in SQL but gives {} in Flink CDC",
                                shown(whole), name_of(type), given),
                    hint_at_result(whole, type));
    } else if (type.root == Root::kDecimal && !traits_.rescales_decimals &&
               value.type.scale != type.scale) {
      context_.warn(whole,
                    fmt::format("has {}, whose decimal point moves as it is written as {}",
                                shown(whole), name_of(type)),
                    hint_at_result(whole, type));
    }
  }

 private:
  std::string hint_at_result(const Expression& whole, const Type& type) const {
    if (type.root > Root::kTimestamp || type.root == Root::kDate || whole.kind == kTyped ||
        !traits_.has_cast) {
      return whole.kind == kTyped ? hint_at_type(whole, {}, type, traits_)
                                  : "Give its values one type.";
    }
    return fmt::format("Write {}.", spell_cast(whole, type));
  }

  // One root for each Java class.
  Root class_of(const Type& type) const {
    if (type.is_text()) return Root::kVarChar;
    if (type.is_binary()) return Root::kVarBinary;
    const bool is_count =
        !traits_.has_date_class && (type.root == Root::kDate || type.root == Root::kTime);
    return is_count ? Root::kInt : type.root;
  }
  Root compiled_class(const Value& value) const {
    return value.is_object ? Root::kUnknown : class_of(value.type);
  }
  bool is_number(const Value& value) const { return is_java_number(compiled_class(value)); }
  bool extends_number(Root root) const {
    return is_java_number(root) || (root == Root::kDecimal && traits_.has_big_decimal);
  }

  Value failed(const Expression& part, std::string reason, std::string hint) {
    context_.fail(part, std::move(reason), std::move(hint));
    return {};
  }

  // `part` throws if its operand is NULL.
  void need_value(const Expression& operand, const Value& value, const Expression& part) {
    if (value.is_always_null) {
      context_.fail(part, fmt::format("has {}, which stops the job since {} is always NULL",
                                      shown(part), shown(operand)));
    }
    if (value.null_source == nullptr || value.is_always_null) return;
    if (value.null_source->is_null()) {
      return context_.report(Problem::Kind::kFailsOnNull, part,
                             fmt::format("stops the job where {} gives NULL", shown(operand)),
                             "Give it another value for those rows, as with ELSE.", {});
    }
    const std::string column = spell_column(value.null_source->text);
    context_.report(Problem::Kind::kFailsOnNull, part,
                    fmt::format("stops the job at {} where {} is NULL", shown(part),
                                quote(value.null_source->text)),
                    operand.kind == kColumn && value.type.root == Root::kBoolean
                        ? fmt::format("Write {0} = TRUE for {0}.", column)
                    : context_.role == Role::kFilter
                        ? fmt::format("Put \"{} IS NOT NULL AND\" before that condition.", column)
                        : fmt::format("Write CASE WHEN {} IS NOT NULL THEN ... END around the "
                                      "expression. A filter does not guard it.",
                                      column),
                    value.null_source->text);
  }

  void use_as_condition(const Expression& operand, const Value& value, const Expression& part) {
    if ((value.type.is_known() || value.is_object) && compiled_class(value) != Root::kBoolean) {
      context_.fail(
          operand,
          fmt::format("uses {} as a condition",
                      value.is_object ? shown(operand) : shown_with_type(operand, value.type)),
          value.is_object && traits_.has_cast
              ? fmt::format("Write {}.", spell_cast(operand, {Root::kBoolean}))
              : "Compare it with a value.");
    } else if (!traits_.has_null_logic) {
      need_value(operand, value, part);
    }
  }

  Value value_of(const Expression& part) {
    poll_interrupt();
    if (part.kind == kColumn) {
      const Column column = context_.columns(part.text);
      const bool is_exposed = column.can_be_null && !guarded_.contains(part.text);
      if (column.type.root == Root::kNested || column.type.root == Root::kTimestampTz) return {};
      return {.type = column.type, .null_source = is_exposed ? &part : nullptr};
    }
    if (part.kind == kString)
      return check_string(part, context_) ? Value{.type = schema::string_type(), .string = &part}
                                          : Value{};
    if (part.kind == kNumber) return value_of_number(part);
    if (part.kind == kTyped) return value_of_typed(part);
    if (part.kind == kCall) return value_of_call(part);
    if (part.is_null()) return {.is_always_null = true, .null_source = &part};
    if (part.kind == kKeyword)
      return is_listed(part.text, "TRUE FALSE") ? primitive(Root::kBoolean)
                                                : Value{schema::string_type()};
    const Value operand = value_of(part.operands.front());
    // A filter is spelled out before Calcite adds its casts.
    return part.text.empty() && context_.role == Role::kFilter
               ? operand
               : check_cast(part, operand, context_);
  }

  Value value_of_number(const Expression& number) {
    std::string_view text = number.text;
    if (text.ends_with('.')) text.remove_suffix(1);
    if (text.find_first_of(".eE") != text.npos) return primitive(Root::kDouble);
    std::int64_t value = 0;
    const bool fits = std::from_chars(text.begin(), text.end(), value).ec == std::errc();
    if (fits && std::in_range<std::int32_t>(value)) return primitive(Root::kInt);
    if (fits && traits_.has_long_literals) return primitive(Root::kBigInt);
    return failed(number, fmt::format("has the number {}, which is too large", shown(number)),
                  "Write it in quotes, and cast that.");
  }

  // Java gets the literal's bare text, in which it reads a date as a subtraction.
  Value value_of_typed(const Expression& literal) {
    const std::string& text = literal.operands.front().text;
    if (literal.text == "INTERVAL") return {};
    const std::string hint = hint_at_type(literal, {}, {type_of_class(literal.text).root}, traits_);
    if (literal.text != "DATE" || contains(text, "-08") || contains(text, "-09")) {
      return failed(literal, fmt::format("has {}, which does not compile", shown(literal)), hint);
    }
    context_.warn(
        literal,
        fmt::format("has {}, which Flink CDC reads as year minus month minus day", shown(literal)),
        hint);
    return primitive(Root::kInt);
  }

  Value value_of_call(const Expression& call) {
    const Function* function = find_function(call.text, traits_.release);
    const bool is_built_in = function != nullptr && function->is_modelled() &&
                             !context_.language.user_functions.contains(call.text);
    if (is_built_in && !check_grouping(call, context_)) return {};
    if (is_built_in && is_listed(call.text, "AND OR")) return value_of_chain(call);
    if (is_built_in && (call.is_call("CASE") || (call.is_call("IF") && call.operands.size() == 3)))
      return value_of_choice(call);
    if (is_built_in && call.is_call("TRY_CAST")) {
      const Expression& cast = call.operands.front();
      return {.type = cast.type, .null_source = value_of(cast.operands.front()).null_source};
    }
    std::vector<Value> values;
    for (const Expression& operand : call.operands) values.push_back(value_of(operand));
    if (!is_built_in || (values.size() == 1 && is_listed(call.text, "+ -"))) return {};
    if (call.is_arithmetic()) return value_of_arithmetic(call, values[0], values[1]);
    if (is_listed(call.text, "= <>") || call.text.ends_with("DISTINCT FROM"))
      return value_of_equality(call, values);
    if (is_listed(call.text, "< <= > >=")) return value_of_order(call, values[0], values[1]);
    if (call.is_call("NOT") || call.text.starts_with("IS ")) return value_of_test(call, values[0]);
    if (call.is_call("COALESCE") && !values.empty()) return value_of_coalesce(call, values);

    if (is_listed(call.text, "IFNULL NULLIF") && values.size() == 2) {
      const bool replaces = call.is_call("IFNULL");
      // Its two kinds of timestamp are one to Calcite, and the Java cast of the second then throws.
      if (replaces && values[1].type.is_timestamp() && values[1].type.root != call.type.root)
        need_value(call.operands[0], values[0], call);
      return {.type = replaces ? call.type : call.operands[0].type,
              .null_source =
                  replaces && values[1].null_source == nullptr ? nullptr : values[0].null_source};
    }
    return value_of_method(call, values);
  }

  // While it lives, what its conditions guard is taken not to be NULL.
  class Guard {
   public:
    explicit Guard(Names& guarded) : guarded_(guarded) {}
    Guard(const Guard&) = delete;
    ~Guard() {
      for (const auto& place : added_) guarded_.erase(place);
    }
    void assume(const Expression& condition, bool outcome) {
      for (const std::string_view name : guarded_by(condition, outcome))
        added_.push_back(guarded_.insert(name));
    }

   private:
    Names& guarded_;
    std::vector<Names::iterator> added_;
  };

  Value value_of_chain(const Expression& call) {
    Guard guard(guarded_);
    Value result = primitive(Root::kBoolean);
    for (const Expression& operand : call.operands) {
      const Value value = value_of(operand);
      use_as_condition(operand, value, operand);
      if (traits_.has_null_logic && !value.is_primitive) result.is_primitive = false;
      guard.assume(operand, call.is_call("AND"));
    }
    return result;
  }

  Value value_of_test(const Expression& call, const Value& value) {
    const Expression& operand = call.operands.front();
    if (!call.text.ends_with("NULL") && !call.text.ends_with("UNKNOWN")) {
      use_as_condition(operand, value, call);
    } else if (value.is_primitive && !traits_.has_null_logic) {
      context_.fail(
          call,
          fmt::format("has {}, which does not compile as that value is never NULL", shown(call)),
          "Test the columns that it is computed from.");
    }
    return traits_.has_null_logic && call.is_call("NOT") ? Value{{Root::kBoolean}}
                                                         : primitive(Root::kBoolean);
  }

  Value value_of_choice(const Expression& call) {
    std::vector<std::pair<const Expression*, Value>> choices;
    Guard otherwise(guarded_);
    for (std::size_t at = 0; at + 1 < call.operands.size(); at += 2) {
      const Expression& condition = call.operands[at];
      use_as_condition(condition, value_of(condition), condition);
      {
        Guard then(guarded_);
        then.assume(condition, true);
        choices.emplace_back(&call.operands[at + 1], value_of(call.operands[at + 1]));
      }
      otherwise.assume(condition, false);
    }
    choices.emplace_back(&call.operands.back(), value_of(call.operands.back()));
    return choose(call, choices);
  }

  // In a projection Calcite has made a CASE of it. In a filter it is a method that gives an Object.
  Value value_of_coalesce(const Expression& call, std::span<const Value> values) {
    const bool can_be_null =
        std::ranges::all_of(values, [](const Value& each) { return each.null_source != nullptr; });
    if (context_.role == Role::kFilter) {
      return {.type = values[0].type,
              .is_object = true,
              .null_source = can_be_null ? values[0].null_source : nullptr};
    }
    std::vector<std::pair<const Expression*, Value>> choices;
    for (std::size_t at = 0; at < values.size(); ++at) {
      Value& value = choices.emplace_back(&call.operands[at], values[at]).second;
      const bool is_last = at + 1 == values.size();
      if (!is_last && value.is_primitive && !traits_.has_null_logic &&
          call.operands[at].kind == kCall) {
        return failed(call,
                      fmt::format("has {}, which does not compile as {} is never NULL", shown(call),
                                  shown(call.operands[at])),
                      "Put COALESCE around the columns that it is computed from.");
      }
      if (!is_last || !can_be_null) value.null_source = nullptr;
      value.is_always_null = value.is_always_null && call.operands[at].is_null();
    }
    return choose(call, choices);
  }

  // Java's a ? b : c, nested to the right. Where the classes differ but one fits both, it unboxes.
  Value choose(const Expression& call,
               std::span<const std::pair<const Expression*, Value>> choices) {
    Value rest = choices.back().second;
    for (std::size_t at = choices.size() - 1; at-- > 0;) {
      poll_interrupt();
      const auto& [operand, value] = choices[at];
      const Expression* null_source =
          value.null_source != nullptr ? value.null_source : rest.null_source;
      const bool is_same = compiled_class(value) == compiled_class(rest);
      if (!value.is_known() || !rest.is_known()) return {};
      if (!value.type.is_known() && !value.is_object) {
        rest = {.type = rest.type, .is_object = rest.is_object, .null_source = null_source};
      } else if (!rest.type.is_known() && !rest.is_object) {
        rest = {.type = value.type, .is_object = value.is_object, .null_source = null_source};
      } else if (is_same && !value.is_object && value.is_primitive == rest.is_primitive) {
        const int scale = value.type.scale == rest.type.scale ? value.type.scale : -1;
        rest = {.type = value.type, .is_primitive = value.is_primitive, .null_source = null_source};
        rest.type.scale = scale;
      } else if ((is_same && !value.is_object) || (is_number(value) && is_number(rest))) {
        need_value(*operand, value, call);
        need_value(*choices[at + 1].first, rest, call);
        rest = primitive(std::max(compiled_class(value), compiled_class(rest)));
      } else {
        rest = {.is_object = true, .null_source = null_source};
      }
    }
    return rest;
  }

  Value value_of_interval_sum(const Expression& call, const Expression& interval,
                              const Expression& operand, const Value& value) {
    const std::string& unit = interval.operands.back().text;
    const Root root = value.type.root;
    const char* hint = "Write TIMESTAMPADD(DAY, count, timestamp), or with another unit.";
    if (!is_listed(unit.ends_with('S') ? unit.substr(0, unit.size() - 1) : unit,
                   "YEAR MONTH DAY HOUR MINUTE SECOND")) {
      return failed(interval, fmt::format("has an INTERVAL of the unit {}", quote(unit)),
                    "Count in YEAR, MONTH, DAY, HOUR, MINUTE or SECOND.");
    }
    if (std::ranges::count_if(interval.operands.front().text, is_digit) > 2 && unit != "SECOND" &&
        context_.role == Role::kProjection) {
      return failed(interval, "has an INTERVAL of more than two digits", hint);
    }
    if (!value.type.is_known() && !value.is_object) return {};
    if (traits_.has_intervals ? root >= Root::kDate && !value.is_object : is_number(value)) {
      if (traits_.has_intervals) return {.type = value.type, .null_source = value.null_source};
      need_value(operand, value, call);
      if (root != Root::kDate || !unit.starts_with("DAY"))
        context_.warn(call, fmt::format("has {}, whose unit is ignored", shown(call)), hint);
      return {.type = value.type, .is_primitive = true};
    }
    return failed(call, fmt::format("adds an INTERVAL to {}", shown_with_type(operand, value.type)),
                  hint);
  }

  Value value_of_arithmetic(const Expression& call, const Value& a, const Value& b) {
    const Expression& left = call.operands.front();
    const Expression& right = call.operands.back();
    if (right.kind == kTyped && right.text == "INTERVAL")
      return value_of_interval_sum(call, right, left, a);
    if (left.kind == kTyped && left.text == "INTERVAL")
      return value_of_interval_sum(call, left, right, b);
    const auto is_text = [&](const Value& value) {
      return compiled_class(value) == Root::kVarChar;
    };
    const bool is_method = traits_.has_decimal_arithmetic && call.type.root == Root::kDecimal;
    if (call.is_call("+") && !is_method && (is_text(a) || is_text(b)))
      return {schema::string_type()};
    if (call.is_call("+") && (!a.is_known() || !b.is_known())) return {};
    const bool are_decimals =
        is_method && compiled_class(a) == Root::kDecimal && compiled_class(b) == Root::kDecimal;
    if (!are_decimals && a.is_known() && b.is_known() && (!is_number(a) || !is_number(b))) {
      return failed(call,
                    fmt::format("cannot compute {} {} {}", shown_with_type(left, a.type), call.text,
                                shown_with_type(right, b.type)),
                    hint_at_arithmetic(call, a, b));
    }
    need_value(left, a, call);
    need_value(right, b, call);
    if (!a.is_known() || !b.is_known()) return {};
    if (are_decimals) {
      const int scale = a.type.scale < 0 || b.type.scale < 0 ? -1
                        : call.is_call("*")                  ? a.type.scale + b.type.scale
                        : call.is_call("/")                  ? a.type.scale
                                                             : std::max(a.type.scale, b.type.scale);
      return {{Root::kDecimal, 0, scale}};
    }
    const Root root = std::max({Root::kInt, compiled_class(a), compiled_class(b)});
    if (root <= Root::kBigInt && is_listed(call.text, "/ %") && right.kind == kNumber &&
        right.text == "0") {
      return failed(call, fmt::format("divides by zero in {}", shown(call)), {});
    }
    return primitive(root);
  }

  std::string hint_at_arithmetic(const Expression& call, const Value& a, const Value& b) const {
    const bool is_left = !is_number(a);
    const Value& odd = is_left ? a : b;
    const Expression& operand = is_left ? call.operands.front() : call.operands.back();
    if (!traits_.has_cast || odd.type.root > Root::kVarChar || operand.is_null())
      return "Compute with integers, FLOAT or DOUBLE.";
    if (odd.is_object)
      return fmt::format("Write {}.",
                         spell_cast(operand, odd.type.is_known() ? odd.type : Type{Root::kDouble}));
    const Value& other = is_left ? b : a;
    if (traits_.has_decimal_arithmetic && odd.type.root == Root::kDecimal && is_number(other) &&
        !call.is_call("%") && (!call.is_call("/") || traits_.rescales_decimals)) {
      const Expression& number = is_left ? call.operands.back() : call.operands.front();
      return hint_at_type(number, other.type, {Root::kDecimal, 19, other.type.is_integer() ? 0 : 6},
                          traits_);
    }
    return hint_at_type(operand, odd.type, {call.is_call("%") ? Root::kBigInt : Root::kDouble},
                        traits_) +
           (is_number(other) ? "" : " Cast the other side too.");
  }

  // The reason and the hint for a comparison of the first operand with another of a second class.
  std::pair<std::string, std::string> describe_mismatch(const Expression& call,
                                                        std::span<const Value> values,
                                                        std::size_t other = 1) const {
    std::size_t kept = 0;
    std::size_t changed = other;
    if (call.operands[0].kind == kString || call.operands[0].kind == kNumber)
      std::swap(kept, changed);
    const std::string reason =
        fmt::format("compares {} with {}", shown_with_type(call.operands[kept], values[kept].type),
                    shown_with_type(call.operands[changed], values[changed].type));
    const Root from = values[changed].type.root;
    const Root to = values[kept].type.root;
    if (from <= Root::kDouble && to > Root::kBoolean && to < from &&
        !survives_cast(call.operands[changed], values[kept].type))
      std::swap(kept, changed);
    return {reason,
            hint_at_type(call.operands[changed], values[changed].type, values[kept].type, traits_)};
  }

  // Java's equals, to which a Long is never an Integer.
  Value value_of_equality(const Expression& call, std::span<const Value> values) {
    const bool is_equals = call.is_call("=") || call.is_call("IS NOT DISTINCT FROM");
    const char* outcome = is_equals ? "never" : "always";
    const std::size_t second = call.operands[0].is_null() ? 0 : 1;
    const Type& a = values[0].type;
    const Type& b = values[1].type;
    if (call.operands[second].is_null() && call.text.size() <= 2) {
      context_.warn(call,
                    fmt::format("compares {} with NULL, which is {} true",
                                shown(call.operands[1 - second]), outcome),
                    is_equals ? "Write IS NULL." : "Write IS NOT NULL.");
    } else if (a.is_known() && b.is_known() &&
               (class_of(a) != class_of(b) ||
                (a.root == Root::kDecimal && traits_.has_big_decimal && a.scale != b.scale &&
                 std::min(a.scale, b.scale) >= 0))) {
      auto [reason, hint] = describe_mismatch(call, values);
      context_.warn(
          call,
          fmt::format("{}, and to Flink CDC {} is then {} true", reason, quote(call.text), outcome),
          std::move(hint));
    }
    return primitive(Root::kBoolean);
  }

  Value value_of_order(const Expression& call, const Value& a, const Value& b) {
    const Root left = class_of(a.type);
    const Root right = class_of(b.type);
    const bool is_ordered = traits_.compares_objects
                                ? (left == right && left != Root::kVarBinary) ||
                                      (extends_number(left) && extends_number(right))
                                : is_number(a) && is_number(b);
    if (a.type.is_known() && b.type.is_known() && !is_ordered) {
      auto [reason, hint] = describe_mismatch(call, std::array{a, b});
      context_.fail(call,
                    fmt::format("{}, which Flink CDC cannot do with {}", reason, quote(call.text)),
                    left == right ? "Compare numbers." : std::move(hint));
    } else if (!traits_.compares_objects) {
      need_value(call.operands.front(), a, call);
      need_value(call.operands.back(), b, call);
    }
    return primitive(Root::kBoolean);
  }

  bool fits(const Value& value, const JavaClass& parameter) const {
    const Root given = compiled_class(value);
    const Root wanted = class_of(parameter.type);
    if (!value.type.is_known() && !value.is_object)
      return !value.is_always_null || !parameter.is_primitive;
    if (wanted == Root::kUnknown) return !parameter.is_number || extends_number(given);
    return given == wanted || (parameter.is_primitive && is_java_number(given) && given < wanted);
  }

  Value value_of_method(const Expression& call, std::span<const Value> values) {
    const std::vector<Overload> overloads =
        find_overloads(call.text, values.size(), traits_.release);
    if (overloads.empty()) {
      return failed(call,
                    fmt::format("has {}, and {} does not take {}", shown(call), call.text,
                                counted(values.size(), "argument")),
                    call.is_call("ROUND") ? "Write ROUND(number, 0)." : "");
    }
    // The overload that fits the longest run of arguments.
    const Overload* best = &overloads.front();
    std::size_t fitting = 0;
    for (const Overload& overload : overloads) {
      std::size_t count = 0;
      while (count < values.size() && fits(values[count], overload.parameters[count])) ++count;
      if (count > fitting) best = &overload;
      fitting = std::max(fitting, count);
    }
    if (fitting < values.size())
      return refuse_argument(call, values, fitting, best->parameters[fitting].type);
    if (!check_arguments(call, values, context_)) return {};
    const bool is_sure =
        overloads.size() == 1 ||
        std::ranges::all_of(values, [](const Value& each) { return each.type.is_known(); });
    Value result{
        .type = best->result.type,
        .is_primitive = best->result.is_primitive || (!best->result.type.is_integer() &&
                                                      class_of(best->result.type) == Root::kInt)};
    for (std::size_t at = values.size(); at-- > 0;) {
      if (best->parameters[at].throws_on_null) {
        need_value(call.operands[at], values[at], call);
      } else if (values[at].null_source != nullptr && !result.is_primitive &&
                 !is_listed(call.text, "CONCAT || CONCAT_WS")) {
        result.null_source = values[at].null_source;
      }
    }
    if (result.type.root == Root::kDecimal)
      result.type.scale = scale_after(call, values[0].type.scale);
    const bool varies = std::ranges::any_of(
        overloads, [&](const Overload& each) { return each.result.type != result.type; });
    return is_sure || !varies ? result : Value{};
  }

  int scale_after(const Expression& call, int scale) const {
    if (!call.is_call("ROUND")) return call.is_call("ABS") ? scale : 0;
    if (!traits_.rounds_to_scale && !traits_.has_big_decimal) return scale;
    int places = call.operands.size() == 1 ? 0 : -1;
    const std::string& text = call.operands.back().text;
    if (call.operands.size() == 2) std::from_chars(text.data(), text.data() + text.size(), places);
    return places;
  }

  Value refuse_argument(const Expression& call, std::span<const Value> values, std::size_t at,
                        const Type& wanted) {
    const Expression& operand = call.operands[at];
    const Value& value = values[at];
    const bool compares = call.text.ends_with("IN") || call.text.ends_with("BETWEEN");
    const std::string given =
        value.is_object ? shown(operand) : shown_with_type(operand, value.type);
    if (compares && at > 0) {
      const auto [reason, hint] = describe_mismatch(call, values, at);
      return failed(call,
                    fmt::format("{}, and {} does not compile for two types", reason, call.text),
                    hint + " All its values need one type.");
    }
    std::string hint = value.is_object && value.type.is_known() && traits_.has_cast
                           ? fmt::format("Write {}.", spell_cast(operand, value.type))
                       : compares && value.type.root == Root::kTinyInt
                           ? hint_at_type(operand, value.type, {Root::kInt}, traits_)
                       : compares ? "Write a comparison for each value."
                       : value.type.root == Root::kDecimal && !wanted.is_text()
                           ? hint_at_type(operand, value.type, {Root::kDouble}, traits_)
                           : hint_at_type(operand, value.type, wanted, traits_);
    return failed(call, fmt::format("gives {} to {}, which cannot take it", given, call.text),
                  std::move(hint));
  }

  Context& context_;
  const Traits& traits_;
  Names guarded_;
};

}  // namespace

void run_as_java(const Expression& expression, Context& context) {
  JavaRun(context).run(expression);
}

}  // namespace route_router::expression

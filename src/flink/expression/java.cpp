// Gates 3 and 4: the expression as Java. Flink CDC spells it out part by part (JaninoCompiler), so
// Java's rules of classes and unboxing decide whether it compiles and what a NULL does. This file
// walks the tree, and follows the conditions that keep a NULL from a part.
#include <algorithm>
#include <charconv>
#include <set>
#include <utility>

#include "base/text.h"
#include "flink/expression/functions.h"
#include "flink/expression/gates.h"
#include "flink/expression/words.h"

namespace route_router::expression {
namespace {

using schema::Root;
using schema::Type;
using enum Expression::Kind;
using Names = std::multiset<std::string_view>;

bool is_true_of_null(const Expression& condition) {
  return condition.kind == kCall &&
         (condition.text.starts_with("NOT ") ||
          is_listed(condition.text, "<>,IS NULL,IS UNKNOWN,IS NOT TRUE,IS NOT FALSE", ','));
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
  bool guards = outcome != is_true_of_null(condition);
  Names names;
  for_each_part(condition, [&](const Expression& part) {
    if (part.kind == kColumn) names.insert(part.text);
    if (part.kind != kCall || guards) return;
    guards = is_listed(part.text, "COALESCE IFNULL IF CASE") || !is_in_some_release(part.text);
  });
  return guards ? names : Names();
}

// While it lives, the columns that its conditions guard are among `guarded`.
class Guard {
 public:
  explicit Guard(Names& guarded) : guarded_(guarded) {}
  Guard(const Guard&) = delete;
  ~Guard() {
    for (const auto& place : added_) guarded_.erase(place);
  }

  void assume(const Expression& condition, bool outcome) {
    for (const std::string_view name : guarded_by(condition, outcome)) {
      added_.push_back(guarded_.insert(name));
    }
  }

 private:
  Names& guarded_;
  std::vector<Names::iterator> added_;
};

// One of the values of an IF, a CASE or a COALESCE.
struct Choice {
  const Expression* part;
  Value value;
};

class JavaRun {
 public:
  explicit JavaRun(Context& context) : context_(context), traits_(context.traits) {}

  void run(const Expression& whole) {
    const Value value = value_of(whole);
    context_.result.can_be_null = value.null_source != nullptr;
    if (context_.role == Role::kFilter) return use_as_condition(whole, value, whole);
    const Type& type = context_.result.type;
    if (!type.is_known() || !value.has_class()) return;
    if (context_.class_of(value) != context_.class_of(type)) {
      const std::string given = value.is_object ? "values of several types" : name_of(value.type);
      const bool casts =
          traits_.has_cast && (type.root <= Root::kVarChar || type.root == Root::kTimestamp);
      context_.fail(
          whole, has(whole, "which is {} in SQL but gives {} in Flink CDC", name_of(type), given),
          casts ? hint_at_cast(whole, type) : "Give its values one type.");
    } else if (!traits_.rescales_decimals && value.type.scale != type.scale) {
      context_.warn(whole,
                    has(whole, "whose decimal point moves as it is written as {}", name_of(type)),
                    traits_.has_cast ? hint_at_cast(whole, type) : "");
    }
  }

 private:
  Value value_of(const Expression& part) {
    poll_interrupt();
    if (part.is_null()) return {.is_always_null = true, .null_source = &part};
    if (part.kind == kColumn) return value_of_column(part);
    if (part.kind == kNumber) return value_of_number(part);
    if (part.kind == kTyped) return value_of_typed(part);
    if (part.kind == kCall) return value_of_function(part);
    if (part.kind == kCast) {
      const Value operand = value_of(part.operands.front());
      // A filter is spelled out before Calcite adds its casts.
      const bool is_spelled = !part.text.empty() || context_.role == Role::kProjection;
      return is_spelled ? value_of_cast(part, operand, context_) : operand;
    }
    if (part.kind == kKeyword && is_listed(part.text, "TRUE FALSE")) {
      return primitive(Root::kBoolean);
    }
    if (part.kind == kString && !check_string(part, context_)) return {};
    // A variable that was not filled in may stand for any text.
    const bool is_literal = !contains(part.text, "${") && !contains(part.text, "{{");
    return {.type = schema::string_type(), .string = is_literal ? &part : nullptr};
  }

  Value value_of_column(const Expression& name) const {
    const Column column = context_.columns(name.text);
    if (column.type.root == Root::kNested || column.type.root == Root::kTimestampTz) return {};
    const bool is_exposed = column.can_be_null && !guarded_.contains(name.text);
    return {.type = column.type, .null_source = is_exposed ? &name : nullptr};
  }

  Value value_of_number(const Expression& number) {
    std::string_view text = number.text;
    if (text.ends_with('.')) text.remove_suffix(1);
    if (text.find_first_of(".eE") != std::string_view::npos) return primitive(Root::kDouble);
    std::int64_t value = 0;
    const bool fits = std::from_chars(text.begin(), text.end(), value).ec == std::errc();
    if (fits && std::in_range<std::int32_t>(value)) return primitive(Root::kInt);
    if (fits && traits_.has_long_literals) return primitive(Root::kBigInt);
    return context_.fail(number, has(number, "which is too large for a number without quotes"),
                         "Write it in quotes, and cast that.");
  }

  // Java gets the literal's bare text. It reads a date as a subtraction, and 08 as a bad octal.
  Value value_of_typed(const Expression& literal) {
    if (literal.text == "INTERVAL") return {};
    const std::string& text = literal.operands.front().text;
    const std::string hint = hint_at_type(literal, {}, type_of_class(literal.text), traits_);
    if (literal.text != "DATE" || contains(text, "-08") || contains(text, "-09")) {
      return context_.fail(literal, has(literal, "which does not compile"), hint);
    }
    context_.warn(literal, has(literal, "which Flink CDC reads as year minus month minus day"),
                  hint);
    return primitive(Root::kInt);
  }

  Value value_of_function(const Expression& call) {
    const bool is_known = find_modelled_function(call, context_.language) != nullptr;
    if (is_known) {
      if (!check_grouping(call, context_)) return {};
      if (is_listed(call.text, "AND OR")) return value_of_chain(call);
      if (call.is_call("CASE") || (call.is_call("IF") && call.operands.size() == 3)) {
        return value_of_case(call);
      }
      if (call.is_call("TRY_CAST")) {
        const Expression& cast = call.operands.front();
        return {.type = cast.type, .null_source = value_of(cast.operands.front()).null_source};
      }
    }
    std::vector<Value> values;
    values.reserve(call.operands.size());
    for (const Expression& operand : call.operands) values.push_back(value_of(operand));
    if (!is_known) return {};
    if (call.is_call("COALESCE") && !values.empty()) return value_of_coalesce(call, values);
    if (call.is_call("NOT") || (call.text.starts_with("IS ") && values.size() == 1)) {
      return value_of_test(call, values.front());
    }
    return value_of_call(call, values, context_);
  }

  void use_as_condition(const Expression& operand, const Value& value, const Expression& part) {
    if (value.is_object) {
      context_.fail(operand, has(operand, "which Java does not know to be a condition"),
                    traits_.has_cast ? hint_at_cast(operand, {Root::kBoolean}) : "Add = TRUE.");
    } else if (value.type.is_known() && value.type.root != Root::kBoolean) {
      context_.fail(operand, "uses " + shown_with_type(operand, value.type) + " as a condition",
                    "Compare it with a value.");
    } else if (!traits_.has_null_logic) {
      context_.need_value(operand, value, part);
    }
  }

  Value value_of_chain(const Expression& call) {
    const bool dropped_parentheses = context_.drops_parentheses;
    Guard guard(guarded_);
    for (const Expression& operand : call.operands) {
      use_as_condition(operand, value_of(operand), operand);
      guard.assume(operand, call.is_call("AND"));
      // What follows an operand that may be NULL is spelled in the old way on every version.
      context_.drops_parentheses = context_.drops_parentheses || seems_nullable(operand, context_);
    }
    context_.drops_parentheses = dropped_parentheses;
    return condition();
  }

  Value condition() const {
    return {.type = {Root::kBoolean}, .is_primitive = !traits_.has_null_logic};
  }

  // NOT, or IS.
  Value value_of_test(const Expression& call, const Value& value) {
    if (!call.text.ends_with("NULL") && !call.text.ends_with("UNKNOWN")) {
      use_as_condition(call.operands.front(), value, call);
    } else if (value.is_primitive && !traits_.has_null_logic) {
      context_.fail(call, has(call, "which does not compile as that value is never NULL"),
                    "Test the columns that it is computed from.");
    }
    return call.is_call("NOT") ? condition() : primitive(Root::kBoolean);
  }

  Value value_of_case(const Expression& call) {
    std::vector<Choice> choices;
    Guard otherwise(guarded_);
    for (std::size_t at = 0; at + 1 < call.operands.size(); at += 2) {
      const Expression& when = call.operands[at];
      use_as_condition(when, value_of(when), when);
      {
        Guard then(guarded_);
        then.assume(when, true);
        choices.push_back({&call.operands[at + 1], value_of(call.operands[at + 1])});
      }
      otherwise.assume(when, false);
    }
    choices.push_back({&call.operands.back(), value_of(call.operands.back())});
    return choose(call, choices);
  }

  // In a projection Calcite has made a CASE of it. In a filter it is a method that gives an Object.
  Value value_of_coalesce(const Expression& call, Values values) {
    const bool can_be_null = std::ranges::count(values, nullptr, &Value::null_source) == 0;
    if (context_.role == Role::kFilter) {
      return {.type = values[0].type,
              .is_object = true,
              .null_source = can_be_null ? values[0].null_source : nullptr};
    }
    std::vector<Choice> choices;
    for (const Expression& operand : call.operands) {
      Value value = values[choices.size()];
      const bool is_last = &operand == &call.operands.back();
      if (!is_last && value.is_primitive && !traits_.has_null_logic && operand.kind == kCall) {
        return context_.fail(
            call, has(call, "which does not compile as {} is never NULL", shown(operand)),
            "Put COALESCE around the columns that it is computed from.");
      }
      if (!is_last || !can_be_null) value.null_source = nullptr;
      value.is_always_null = operand.is_null();
      choices.push_back({&operand, std::move(value)});
    }
    return choose(call, choices);
  }

  // Java's a ? b : c, nested to the right. It unboxes both unless they have one class.
  Value choose(const Expression& call, std::span<const Choice> choices) {
    Value rest = choices.back().value;
    for (std::size_t at = choices.size() - 1; at-- > 0;) {
      poll_interrupt();
      const Value& value = choices[at].value;
      if (!value.is_known() || !rest.is_known()) return {};
      const bool is_same = !value.is_object && context_.class_of(value) == context_.class_of(rest);
      Value both{.null_source =
                     value.null_source != nullptr ? value.null_source : rest.null_source};
      if (!value.has_class() || !rest.has_class()) {
        both.type = (value.has_class() ? value : rest).type;
        both.is_object = value.is_object || rest.is_object;
      } else if (is_same && value.is_primitive == rest.is_primitive) {
        both.type = value.type;
        both.type.scale = value.type.scale == rest.type.scale ? value.type.scale : -1;
        both.is_primitive = value.is_primitive;
      } else if (is_same || (context_.is_number(value) && context_.is_number(rest))) {
        context_.need_value(*choices[at].part, value, call);
        context_.need_value(*choices[at + 1].part, rest, call);
        both = primitive(std::max(context_.class_of(value), context_.class_of(rest)));
      } else {
        both.is_object = true;
      }
      rest = std::move(both);
    }
    return rest;
  }

  Context& context_;
  const Traits& traits_;
  Names guarded_;
};

}  // namespace

Root Context::class_of(const Type& type) const {
  if (type.is_text()) return Root::kVarChar;
  if (type.is_binary()) return Root::kVarBinary;
  const bool is_date_or_time = type.root == Root::kDate || type.root == Root::kTime;
  return is_date_or_time && !traits.has_date_class ? Root::kInt : type.root;
}

void Context::need_value(const Expression& operand, const Value& value, const Expression& part) {
  if (value.is_always_null) {
    fail(part, has(part, "which stops the job since {} is always NULL", shown(operand)));
    return;
  }
  if (value.null_source == nullptr) return;
  if (value.null_source->is_null()) {
    return report(Problem::Kind::kFailsOnNull, part,
                  fmt::format("stops the job where {} gives NULL", shown(operand)),
                  "Give it another value for those rows, as with ELSE.");
  }
  const std::string& name = value.null_source->text;
  const char* hint = R"(Put "{} IS NOT NULL AND" before that condition.)";
  if (operand.kind == kColumn && value.type.root == Root::kBoolean) {
    hint = "Write {0} = TRUE for {0}.";
  } else if (role == Role::kProjection) {
    hint =
        "Write CASE WHEN {} IS NOT NULL THEN ... END around the expression. A filter does not "
        "guard it.";
  }
  report(Problem::Kind::kFailsOnNull, part,
         fmt::format("stops the job at {} where {} is NULL", shown(part), quote(name)),
         fmt::format(fmt::runtime(hint), spell_column(name)), name);
}

void run_as_java(const Expression& expression, Context& context) {
  JavaRun(context).run(expression);
}

}  // namespace route_router::expression

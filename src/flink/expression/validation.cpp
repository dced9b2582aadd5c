// Gate 2: Calcite's validator. It gives each part a type, and where operands do not fit it adds
// casts (TypeCoercionImpl), which Flink CDC must then be able to run.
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
using Operands = std::vector<Expression*>;

constexpr int kMaxFractionDigits = 3;
constexpr int kMaxLength = 65536;

bool is_datetime(const Type& type) {
  return type.root >= Root::kDate && type.root <= Root::kTimestampTz;
}

bool is_in_family(const Type& type, std::string_view family) {
  return family == "any" || (type.is_text() && is_listed(family, "text string")) ||
         (type.is_binary() && is_listed(family, "binary string")) ||
         (type.is_integer() && family == "integer") || (type.is_number() && family == "number") ||
         (is_datetime(type) && family == "datetime") ||
         (type.is_timestamp() && family == "timestamp") ||
         (type.root == Root::kDate && family == "date") ||
         (type.root == Root::kTime && family == "time") ||
         (type.root == Root::kBoolean && family == "boolean");
}

int digits_of(const Type& exact) { return whole_digits(exact) + exact.scale; }

Type type_of_number(std::string_view text) {
  if (text.find_first_of("eE") != std::string_view::npos) return {Root::kDouble};
  const std::size_t point = std::min(text.find('.'), text.size());
  if (const int scale = static_cast<int>(text.size() - point) - 1; scale > 0) {
    return {Root::kDecimal, static_cast<int>(std::ranges::count_if(text, is_digit)), scale};
  }
  std::int32_t value = 0;
  return {std::from_chars(text.begin(), text.end(), value).ec == std::errc() ? Root::kInt
                                                                             : Root::kBigInt};
}

class Validator {
 public:
  explicit Validator(Context& context)
      : context_(context), most_digits_(context.language.max_decimal_digits) {}

  // Of a filter Calcite sees only the parts whose type Flink CDC asks it for.
  void validate_filter(Expression& part) {
    poll_interrupt();
    const bool is_sum = part.is_arithmetic() && part.text != "%" &&
                        !(context_.traits.has_intervals &&
                          std::ranges::any_of(part.operands, &Expression::is_interval));
    if ((is_sum && context_.traits.has_decimal_arithmetic) || part.is_call("IFNULL")) {
      return validate(part);
    }
    if (part.is_call("NULLIF") && !part.operands.empty()) validate(part.operands.front());
    for (Expression& operand : part.operands) {
      if (!part.is_call("NULLIF") || &operand != &part.operands.front()) validate_filter(operand);
    }
  }

  void validate(Expression& part) {
    poll_interrupt();
    for (Expression& operand : part.operands) validate(operand);
    Type type = within_limits(type_of(part));
    if (part.kind != kColumn && !part.is_call("IFNULL")) {
      type.nullable = part.is_null() ||
                      (part.kind == kCall && is_listed(part.text, "CASE NULLIF TRY_CAST")) ||
                      std::ranges::any_of(
                          part.operands, [](const Expression& each) { return each.type.nullable; });
    }
    // A refused cast keeps its target.
    if (part.kind != kCast || type.is_known()) part.type = std::move(type);
  }

 private:
  Type within_limits(Type type) const {
    if (type.root == Root::kTimestampTz) type.root = Root::kTimestamp;
    if (type.root == Root::kDecimal) {
      type.size = type.size == 0 ? most_digits_ : std::min(type.size, most_digits_);
    }
    if (is_datetime(type)) type.size = std::min(type.size, kMaxFractionDigits);
    if (type.is_binary()) type.size = std::min(type.size, kMaxLength);
    return type.root == Root::kNested ? Type{} : type;
  }

  Type type_of(Expression& part) {
    if (part.kind == kString) return schema::string_type();
    if (part.kind == kNumber) return type_of_number(part.text);
    if (part.kind == kKeyword) {
      return is_listed(part.text, "TRUE FALSE") ? Type{Root::kBoolean} : Type{};
    }
    if (part.kind == kTyped) return {type_of_class(part.text).root};
    if (part.kind == kCast) return type_of_cast(part);
    if (part.kind == kCall) return type_of_call(part);
    const Column column = context_.columns(part.text);
    if (!column.is_alias) {
      if (context_.traits.sees_column_sizes) return column.type;
      return column.type.is_binary() ? Type{} : Type{column.type.root};
    }
    context_.fail(
        part,
        fmt::format("computes with {}, and may only compare a column that the projection adds",
                    quote(part.text)),
        "Repeat the projection's expression in the filter.");
    return {};
  }

  Type type_of_cast(const Expression& cast) {
    const Type& from = cast.operands.front().type;
    const Type& to = cast.type;
    const bool is_refused =
        !to.is_text() && to.is_known() &&
        (from.is_binary() ||
         ((from.root == Root::kDate || from.root == Root::kTime) && !to.is_timestamp()) ||
         (from.is_timestamp() && to.root == Root::kBoolean) ||
         (from.root == Root::kBoolean && to.is_timestamp()));
    return is_refused ? refuse(cast) : to;
  }

  Type refuse(const Expression& call,
              std::string hint = "Give the operands fitting types, with CAST.") {
    std::vector<std::string> types;
    for (const Expression& operand : call.operands) {
      if (operand.type.is_known() && types.size() < 4) types.push_back(name_of(operand.type));
    }
    context_.fail(call, has(call, "which SQL does not allow for {}", join(types, " and ")),
                  std::move(hint));
    return {};
  }

  Type type_of_call(Expression& call) {
    const Function* function = find_modelled_function(call, context_.language);
    if (function == nullptr || !fit_operands(call, *function)) return {};
    if (function->result.starts_with('#')) return call.operands[function->result[1] - '1'].type;
    if (!function->result.empty()) return type_of_class(function->result);
    Operands all;
    for (Expression& operand : call.operands) all.push_back(&operand);
    if (is_listed(call.text, "CASE COALESCE")) return type_of_case(call, std::move(all));
    if (call.is_call("IF")) return type_of_if(call);
    if (call.is_arithmetic()) return type_of_arithmetic(call);
    if (is_listed(call.text, "CEIL FLOOR ROUND")) return type_of_rounding(call);
    if (call.is_call("IFNULL")) return type_of_ifnull(call, all);
    if (are_typed(all)) compare(call, all);
    return call.is_call("NULLIF") ? call.operands.front().type : Type{Root::kBoolean};
  }

  static bool are_typed(const Operands& operands) {
    return std::ranges::all_of(
        operands, [](const Expression* each) { return each->type.is_known() || each->is_null(); });
  }

  // Calcite casts neither among texts nor among integers.
  void cast(Expression& operand, const Type& to) const {
    const Type& from = operand.type;
    if ((from.is_text() && to.is_text()) || (from.is_integer() && to.is_integer()) ||
        equal_but_for_null(from, to)) {
      return;
    }
    Expression added{kCast, "", {}, operand.source, to.with_nullable(from.nullable)};
    added.operands.push_back(std::move(operand));
    operand = std::move(added);
  }

  // The type that Calcite casts to where it wants the family; unknown if there is no such cast.
  Type cast_for(const Type& from, std::string_view family) const {
    if (is_listed(family, "text string") && !from.is_binary()) return schema::string_type();
    if (from.is_text() && family == "number") return widest_decimal();
    if (from.is_text() && family == "integer") return {Root::kBigInt};
    if (from.is_text() && family == "binary") return schema::bytes_type();
    const bool is_time = from.is_text() || from.root == Root::kDate || from.is_timestamp();
    return is_time && is_listed(family, "date timestamp") ? Type{type_of_class(family).root}
                                                          : Type{};
  }
  Type widest_decimal() const { return {Root::kDecimal, most_digits_, most_digits_ / 2}; }

  // Takes the first form that fits as it is, or else the first that casts can make fit.
  bool fit_operands(Expression& call, const Function& function) {
    const std::size_t count = call.operands.size();
    bool has_form = false;
    for (const bool may_cast : {false, true}) {
      for (const std::string_view form : split(function.operands, '|')) {
        const auto families = expand(form, count);
        if (!families) continue;
        has_form = true;
        std::vector<std::pair<Expression*, Type>> casts;
        for (std::size_t at = 0; at < count; ++at) {
          Expression& operand = call.operands[at];
          const bool is_open = !operand.type.is_known() && !operand.is_interval();
          if (is_open || is_in_family(operand.type, (*families)[at])) continue;
          casts.emplace_back(&operand, may_cast ? cast_for(operand.type, (*families)[at]) : Type{});
        }
        if (std::ranges::any_of(casts, [](const auto& each) { return !each.second.is_known(); })) {
          continue;
        }
        for (const auto& [operand, type] : casts) cast(*operand, type);
        return true;
      }
    }
    if (has_form) {
      refuse(call);
    } else {
      context_.fail(call,
                    has(call, "and {} does not take {}", call.text, amount(count, "argument")));
    }
    return false;
  }

  // RelDataTypeFactory.leastRestrictive, for two types. Unknown if they are of two families.
  Type wider_of(const Type& a, const Type& b) const {
    if (a.is_number() && b.is_number()) {
      const bool has_decimal = a.root == Root::kDecimal || b.root == Root::kDecimal;
      if (a.is_approximate() || b.is_approximate()) {
        return has_decimal ? Type{Root::kDouble} : a.is_approximate() ? a : b;
      }
      if (!has_decimal) return {std::max(a.root, b.root)};
      const int whole = std::min(std::max(whole_digits(a), whole_digits(b)), most_digits_);
      const int scale = std::min(std::max(a.scale, b.scale), most_digits_ - whole);
      return {Root::kDecimal, whole + scale, scale};
    }
    if (a.is_binary() && b.is_binary()) return {std::max(a.root, b.root), std::max(a.size, b.size)};
    return a.root == b.root || (a.is_text() && b.is_text()) ||
                   (a.is_timestamp() && b.is_timestamp())
               ? a
               : Type{};
  }

  Type widest_of(const Operands& values) const {
    std::optional<Type> widest;
    for (const Expression* value : values) {
      if (!value->is_null()) widest = widest ? wider_of(*widest, value->type) : value->type;
    }
    return widest.value_or(Type{});
  }

  // The type that values of several families are cast to, if there is one.
  static Type common_type_of(const Operands& values) {
    Type timestamp;
    bool are_dates = true;
    for (const Expression* value : values) {
      const Type& type = value->type;
      if (type.is_text()) return schema::string_type();
      if (type.is_timestamp() && !timestamp.is_known()) timestamp = type;
      are_dates =
          are_dates && (value->is_null() || type.is_timestamp() || type.root == Root::kDate);
    }
    return are_dates ? timestamp : Type{};
  }

  Type type_of_case(Expression& call, Operands values) {
    if (call.is_call("CASE")) {
      const Operands all = std::exchange(values, {});
      for (std::size_t at = 0; at < all.size(); ++at) {
        if (at % 2 == 1 || at + 1 == all.size()) values.push_back(all[at]);
      }
    }
    if (!are_typed(values) || std::ranges::all_of(values, &Expression::is_null)) return {};
    if (Type type = widest_of(values); type.is_known()) return type;
    Type common = common_type_of(values);
    if (!common.is_known()) return refuse(call, "Give all its values one type.");
    for (Expression* value : values) cast(*value, common);
    return common;
  }

  // Values that are not of one family become text, and so does a number beside NULL.
  Type type_of_if(Expression& call) {
    Expression& first = call.operands[1];
    Expression& second = call.operands[2];
    if (!are_typed({&first, &second})) return {};
    Type type = wider_of(first.type, second.type);
    if (type.is_known()) return type.is_number() ? type : first.type;
    const Type& other = first.is_null() ? second.type : first.type;
    if ((first.is_null() || second.is_null()) && !other.is_number()) return first.type;
    for (Expression* value : {&first, &second}) {
      if (!value->type.is_binary()) cast(*value, schema::string_type());
    }
    return first.type;
  }

  Type type_of_ifnull(const Expression& call, const Operands& values) {
    if (!are_typed(values)) return {};
    const Type type = widest_of(values);
    if (!type.is_known()) {
      return values[0]->type.nullable ? refuse(call, "Give both values one type.") : Type{};
    }
    return values[0]->type.nullable ? type.with_nullable(values[1]->type.nullable)
                                    : values[0]->type;
  }

  Type type_of_rounding(const Expression& call) const {
    const Type& type = call.operands.front().type;
    if (type.root != Root::kDecimal) return type;
    if (!call.is_call("ROUND")) return {Root::kDecimal, type.size};
    int places = 0;
    if (call.operands.size() == 2) {
      const Expression& second = call.operands.back();
      if (second.kind != kNumber) return type;
      std::from_chars(second.text.data(), second.text.data() + second.text.size(), places);
    }
    if (places >= type.scale) return type;
    places = std::max(places, 0);
    return {Root::kDecimal, 1 + type.size - type.scale + places, places};
  }

  Type type_of_arithmetic(Expression& call) {
    Expression& left = call.operands.front();
    Expression& right = call.operands.back();
    if (left.is_interval() || right.is_interval()) {
      const Type& other = left.is_interval() ? right.type : left.type;
      return is_datetime(other) || !other.is_known()
                 ? other
                 : refuse(call, "Add an INTERVAL to a date or a time.");
    }
    if (!left.type.is_known() || !right.type.is_known()) return {};
    for (const auto& [text, other] : {std::pair(&left, &right), std::pair(&right, &left)}) {
      if (!text->type.is_text() || !(other->type.is_text() || other->type.is_number())) continue;
      const bool is_word =
          text->kind == kString && text->text.find_first_of("0123456789") == std::string::npos;
      const bool fails =
          context_.role == Role::kProjection &&
          (is_word || (other->type.is_text() && !context_.traits.has_decimal_arithmetic));
      context_.report(fails ? Problem::Kind::kFails : Problem::Kind::kDiffers, call,
                      has(call, "which reads text as a number"),
                      "Join texts with ||, or cast the text to a number.");
      cast(*text, other->type.is_text() || other->type.root == Root::kDecimal ? widest_decimal()
                                                                              : other->type);
    }
    const Type& a = left.type;
    const Type& b = right.type;
    if (!a.is_number() || !b.is_number()) {
      return refuse(call,
                    "Compute with numbers. For times there are TIMESTAMPADD and TIMESTAMPDIFF.");
    }
    if (call.is_call("%")) {
      if (!a.is_exact() || !b.is_exact()) {
        return refuse(call, "Cast both to INT, or both to BIGINT.");
      }
      const int scale = std::max(a.scale, b.scale);
      return scale == 0
                 ? b
                 : Type{Root::kDecimal, std::min(whole_digits(a), whole_digits(b)) + scale, scale};
    }
    Type wider = wider_of(a, b);
    if (wider.root != Root::kDecimal) return wider;
    if (call.is_call("*")) {
      return {Root::kDecimal, digits_of(a) + digits_of(b),
              std::min(a.scale + b.scale, most_digits_)};
    }
    if (call.is_call("/")) {
      const int whole = std::min(whole_digits(a) + b.scale, most_digits_);
      const int scale = std::min(std::max(6, a.scale + digits_of(b) + 1), most_digits_ - whole);
      return {Root::kDecimal, whole + scale, scale};
    }
    const int scale = std::max(a.scale, b.scale);
    return {Root::kDecimal, std::max(whole_digits(a), whole_digits(b)) + scale + 1, scale};
  }

  // TypeCoercion.commonTypeForBinaryComparison. Unknown if Calcite casts neither.
  Type comparison_type(const Type& a, const Type& b) const {
    if (a.is_text() != b.is_text()) {
      const Type& other = a.is_text() ? b : a;
      return other.root == Root::kDecimal ? widest_decimal() : other;
    }
    if (a.root == Root::kDate && b.is_timestamp()) return b;
    return b.root == Root::kDate && a.is_timestamp() ? a : Type{};
  }

  void compare(const Expression& call, const Operands& operands) {
    if (std::ranges::any_of(operands, &Expression::is_null) || operands.size() < 2) return;
    const Type left = operands[0]->type;
    Type common;
    if (call.text.ends_with("IN")) {
      const Operands list(operands.begin() + 1, operands.end());
      const Type right = widest_of(list).is_known() ? widest_of(list) : common_type_of(list);
      common = comparison_type(left, right);
      if (!common.is_known() && left.root != Root::kDecimal && right.root != Root::kDecimal &&
          left.is_number()) {
        common = wider_of(left, right);
      }
    } else {
      common = left;
      for (const Expression* operand : std::span(operands).subspan(1)) {
        common = common.root == operand->type.root && operands.size() > 2
                     ? wider_of(common, operand->type)
                 : common.is_known() ? comparison_type(common, operand->type)
                                     : common;
      }
      if (std::ranges::all_of(
              operands, [&](const Expression* each) { return each->type.root == left.root; })) {
        return;
      }
      if (is_listed(call.text, "= <>")) equate_boolean(*operands[0], *operands[1]);
    }
    if (common.is_known()) {
      for (Expression* operand : operands) cast(*operand, common);
    } else if (const Type& right = operands[1]->type;
               is_datetime(left) ? right.is_number() : left.is_number() && is_datetime(right)) {
      refuse(call, "Compare a time with a time, which TO_DATE or TO_TIMESTAMP makes from text.");
    }
  }

  // A number beside a boolean becomes one if it is a literal. Otherwise the boolean becomes a
  // number.
  void equate_boolean(Expression& left, Expression& right) const {
    for (const auto& [boolean, number] : {std::pair(&left, &right), std::pair(&right, &left)}) {
      if (boolean->type.root != Root::kBoolean || !number->type.is_number()) continue;
      if (number->kind != kNumber) return cast(*boolean, number->type);
      if (context_.role == Role::kFilter) return;
      *number = {
          kKeyword, number->text == "1" ? "TRUE" : "FALSE", {}, number->source, {Root::kBoolean}};
      return;
    }
  }

  Context& context_;
  int most_digits_;
};

}  // namespace

void validate(Expression& expression, Context& context) {
  Validator validator(context);
  context.role == Role::kFilter ? validator.validate_filter(expression)
                                : validator.validate(expression);
}

}  // namespace route_router::expression

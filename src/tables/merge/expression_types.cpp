#include "tables/merge/expression_types.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/keys.h"
#include "base/text.h"
#include "flink/pipeline/transform_functions.h"
#include "flink/schema/source_types.h"

namespace route_router::merge {
namespace {

using pipeline::Expression;
using schema::Root;
using schema::Type;

constexpr auto kTextFunctions =
    std::to_array<std::string_view>({"||", "CONCAT", "UPPER", "LOWER", "TRIM", "SUBSTR",
                                     "SUBSTRING", "REGEXP_REPLACE", "UUID", "DATE_FORMAT"});

// Unknown for one with a fraction or an exponent.
Type type_of_number(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return {};
  return {value >= INT32_MIN && value <= INT32_MAX ? Root::kInt : Root::kBigInt};
}

Type type_of_cast(std::string_view text, const Scope& scope) {
  // Without a size, Calcite has defaults of its own for these.
  if (text == "DECIMAL" || text == "TIMESTAMP") return {};
  const Type type = schema::flink_type(text, schema::Dialect::kFlink,
                                       schema::TypeOptions(scope.transforms.version()));
  return type.is_text() ? schema::string_type() : type;
}

Type type_of_call(const Expression& call, const Scope& scope) {
  if (is_one_of(call.text, kTextFunctions)) return schema::string_type();
  if (call.text.find_first_not_of("+-* ") != std::string::npos) return {};
  Type widest;
  for (const Expression& operand : call.operands) {
    const Type type = type_of(operand, scope);
    if (!type.is_integer()) return {};
    widest.root = std::max(widest.root, type.root);
  }
  return widest;
}

// The type whose Java class the compiled expression has. Arithmetic follows Java's rules there and
// not SQL's, so it is left unknown.
Type compiled_type(const Expression& expression, const Scope& scope) {
  Type type = type_of(expression, scope);
  if (expression.kind == Expression::Kind::kCall && !type.is_text()) return {};
  if (expression.kind == Expression::Kind::kNumber && contains(expression.text, ".")) {
    return {Root::kDouble};
  }
  return type;
}

bool are_of_two_classes(const Type& a, const Type& b) {
  if (!a.is_known() || !b.is_known() || a.root == b.root) return false;
  if (a.is_text() || b.is_text()) return a.is_text() != b.is_text();
  // The classes of dates, times and bytes are not the same on all versions.
  return a.root <= Root::kDouble && b.root <= Root::kDouble;
}

// How to write `other` so that it has the class of `type`.
std::string hint_at_cast(const Type& type, const Expression& other, const Scope& scope) {
  const std::string text = shorten(shown_text(other));
  if (type.root == Root::kBoolean && (text == "0" || text == "1")) {
    return fmt::format("Write {} for {}. Flink CDC reads MySQL's tinyint(1) as BOOLEAN.",
                       text == "0" ? "FALSE" : "TRUE", text);
  }
  if (scope.transforms.version().release < pipeline::first_release_with("CAST")) {
    return "Give both sides one type. This version has no CAST, but compares any numbers with <= "
           "and >=.";
  }
  const bool is_plain = other.operands.empty();
  if (!is_plain || !(type.root <= Root::kDouble || type.is_text())) {
    return "Give both sides one type, with CAST, TO_DATE or TO_TIMESTAMP.";
  }
  return fmt::format("Write CAST({} AS {}) for {}.", text,
                     type.is_text() ? "VARCHAR" : name_of(type), text);
}

std::string describe_sides(const Expression& left, const Type& left_type, const Expression& right,
                           const Type& right_type) {
  return fmt::format("compares {} ({}) with {} ({})", shorten(shown_text(left)), name_of(left_type),
                     shorten(shown_text(right)), name_of(right_type));
}

// Text has no order with anything else. Calcite may add a cast to a projection, but never sees the
// types in a filter.
std::optional<OutputFault> find_unordered(const Expression& call, const Scope& scope,
                                          std::uint32_t rule) {
  if (!call.is_call("<") && !call.is_call("<=") && !call.is_call(">") && !call.is_call(">=")) {
    return std::nullopt;
  }
  const Expression* left = &call.operands.front();
  const Expression* right = &call.operands.back();
  if (left->kind != Expression::Kind::kColumn) std::swap(left, right);
  const Type type = compiled_type(*left, scope);
  const Type other = compiled_type(*right, scope);
  if (!type.is_known() || !other.is_known() || type.is_text() == other.is_text())
    return std::nullopt;
  return OutputFault{OutputFault::Kind::kRefused,
                     rule,
                     "filter",
                     left->kind == Expression::Kind::kColumn ? left->text : "",
                     fmt::format("{}, and Flink CDC stops at {} between text and another type",
                                 describe_sides(*left, type, *right, other), quote(call.text)),
                     hint_at_cast(type, *right, scope)};
}

}  // namespace

const OutputColumn* Scope::find(std::string_view name) const {
  const OutputColumn* alias = aliases == nullptr ? nullptr : aliases->find(name);
  return alias != nullptr ? alias : own.find(name);
}

Type type_of(const Expression& expression, const Scope& scope) {
  using enum Expression::Kind;
  poll_interrupt();
  if (expression.kind == kString) return schema::string_type();
  if (expression.kind == kNumber) return type_of_number(expression.text);
  if (expression.kind == kCast) return type_of_cast(expression.text, scope);
  if (expression.kind == kCall) return type_of_call(expression, scope);
  if (expression.kind != kColumn) {
    return expression.text == "TRUE" || expression.text == "FALSE" ? Type{Root::kBoolean} : Type{};
  }
  if (const OutputColumn* column = scope.find(expression.text)) return column->type;
  const auto metadata = scope.transforms.metadata(expression.text);
  if (!metadata) return {};
  return metadata == pipeline::Metadata::kTimestamp ? Type{Root::kBigInt} : schema::string_type();
}

void check_comparisons(const Expression& expression, const Scope& scope, std::uint32_t rule,
                       std::string_view key, std::vector<OutputFault>& faults) {
  for_each_part(expression, [&](const Expression& call) {
    if (auto fault = key == "filter" ? find_unordered(call, scope, rule) : std::nullopt) {
      faults.push_back(std::move(*fault));
    }
    const bool is_list = call.is_call("IN") || call.is_call("NOT IN");
    if ((!is_list && !call.is_call("=") && !call.is_call("<>")) || call.operands.size() < 2) return;
    for (std::size_t at = 1; at < call.operands.size(); ++at) {
      const Expression* left = &call.operands.front();
      const Expression* right = &call.operands[at];
      if (left->kind != Expression::Kind::kColumn && !is_list) std::swap(left, right);
      if (!is_list && right->kind == Expression::Kind::kKeyword && right->text == "NULL") {
        const bool is_equals = call.is_call("=");
        faults.push_back({OutputFault::Kind::kMixedTypes, rule, key,
                          left->kind == Expression::Kind::kColumn ? left->text : "",
                          fmt::format("compares {} with NULL, which is {} true",
                                      shorten(shown_text(*left)), is_equals ? "never" : "always"),
                          is_equals ? "Write IS NULL." : "Write IS NOT NULL."});
        return;
      }
      const Type type = compiled_type(*left, scope);
      const Type other = compiled_type(*right, scope);
      if (!are_of_two_classes(type, other)) continue;
      const char* result = is_list             ? "IN does not compile for two types"
                           : call.is_call("=") ? R"(to Flink CDC "=" is then never true)"
                                               : R"(to Flink CDC "<>" is then always true)";
      faults.push_back({is_list ? OutputFault::Kind::kRefused : OutputFault::Kind::kMixedTypes,
                        rule, key, left->kind == Expression::Kind::kColumn ? left->text : "",
                        describe_sides(*left, type, *right, other) + ", and " + result,
                        hint_at_cast(type, *right, scope)});
      return;
    }
  });
}

}  // namespace route_router::merge

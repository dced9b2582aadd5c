#include "tables/merge/computed_column.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/keys.h"
#include "base/text.h"
#include "flink/expression/functions.h"

namespace route_router::merge {
namespace {

using pipeline::Expression;
using schema::Root;
using schema::Type;
using Kept = std::map<std::string_view, Keeping>;

// Whether these give different values for different arguments depends on the arguments.
constexpr auto kDoubtfulFunctions = std::to_array<std::string_view>(
    {"ARRAY", "CASE", "DATE_ADD", "FROM_BASE64", "FROM_BASE64_BINARY", "FROM_UNIXTIME", "IF",
     "LPAD", "NULLIF", "ROW", "RPAD", "TIMESTAMPADD", "TO_TIMESTAMP", "TO_TIMESTAMP_LTZ",
     "TRY_CAST"});

// That of a cast is what it names. Without a size, Calcite and Java each have their own default.
Type type_of(const Expression& part, const Scope& scope) {
  if (part.kind != Expression::Kind::kCast) {
    return expression::type_of(part, scope, scope.transforms.language());
  }
  const bool lacks_size =
      part.type.size == 0 && (part.type.root == Root::kDecimal || part.type.is_timestamp());
  return lacks_size ? Type{} : part.type;
}

bool is_join(const Expression& expression) {
  return expression.is_call("CONCAT") || expression.is_call("||") ||
         expression.is_call("CONCAT_WS");
}

bool is_literal(const Expression& expression) {
  return expression.kind == Expression::Kind::kString ||
         expression.kind == Expression::Kind::kNumber;
}

bool is_fixed(const Expression& expression, const Scope& scope) {
  if (expression.is_call("UPPER") || expression.is_call("LOWER")) {
    return expression.operands.size() == 1 && is_fixed(expression.operands.front(), scope);
  }
  if (expression.kind != Expression::Kind::kColumn) return is_literal(expression);
  const auto metadata = scope.transforms.metadata(expression.text);
  return scope.find(expression.text) == nullptr && metadata &&
         metadata <= pipeline::Metadata::kTable;
}

void add_pieces(const Expression& expression, const Scope& scope, std::vector<Piece>& pieces) {
  poll_interrupt();
  const std::vector<Expression>& operands = expression.operands;
  if (expression.is_call("CONCAT_WS")) {
    for (std::size_t at = 1; at < operands.size(); ++at) {
      if (at > 1) pieces.push_back({&operands.front(), {}, is_fixed(operands.front(), scope)});
      add_pieces(operands[at], scope, pieces);
    }
  } else if (is_join(expression) ||
             (expression.kind == Expression::Kind::kCast && type_of(expression, scope).is_text())) {
    for (const Expression& operand : operands) add_pieces(operand, scope, pieces);
  } else {
    pieces.push_back({&expression, type_of(expression, scope), is_fixed(expression, scope)});
  }
}

Keeping keeping_of_cast(const Type& from, const Type& to) {
  if (!from.is_known() || !to.is_known()) return Keeping::kPerhaps;
  bool fits = to.is_text() || equal_but_for_null(from, to) || from.root == Root::kBoolean;
  if (from.is_exact() && to.is_exact()) {
    fits = whole_digits(from) <= whole_digits(to) && from.scale <= to.scale;
  } else if (from.is_exact() && to.is_approximate()) {
    fits = whole_digits(from) + from.scale <= (to.root == Root::kDouble ? 15 : 6);
  } else if (from.root == Root::kFloat) {
    fits = fits || to.root == Root::kDouble;
  } else if (to.is_timestamp() && (from.is_timestamp() || from.root == Root::kDate)) {
    fits = from.size <= to.size;
  }
  return fits ? Keeping::kSurely : Keeping::kNot;
}

// Whether the joined text can be cut into its pieces again. From each end that works as far as the
// pieces show where they stop; one piece in the middle may be any text.
Keeping keeping_of_join(std::span<const Piece> pieces) {
  const auto stops = [](const Piece& piece, bool has_separator) {
    return piece.type.root == Root::kDate || piece.type.root == Root::kBoolean ||
           (has_separator && (piece.type.is_exact() || piece.type.is_timestamp()));
  };
  Keeping keeping = Keeping::kSurely;
  const Piece* last = nullptr;
  bool has_separator = false;
  bool is_past_middle = false;
  for (const Piece& piece : pieces) {
    if (piece.is_fixed) {
      has_separator = has_separator || !is_literal(*piece.expression) ||
                      !std::ranges::all_of(piece.expression->text, is_digit);
      continue;
    }
    if (last != nullptr) {
      is_past_middle = is_past_middle || !stops(*last, has_separator);
      if (is_past_middle && !stops(piece, has_separator)) {
        const auto may_have_one_width = [](const Piece& each) {
          return each.type.root == Root::kChar || !each.type.is_known() ||
                 each.expression->kind != Expression::Kind::kColumn;
        };
        if (!has_separator && !may_have_one_width(*last) && !may_have_one_width(piece)) {
          return Keeping::kNot;
        }
        keeping = Keeping::kPerhaps;
      }
    }
    last = &piece;
    has_separator = false;
  }
  return keeping;
}

// `id + 1000` keeps the ids apart, and `shop * 1000 + id` does while they are small.
Keeping keeping_of_arithmetic(const Expression& call) {
  if (call.text.find_first_of("/%") != std::string::npos) return Keeping::kNot;
  const auto is_zero = [](const Expression& operand) {
    return is_literal(operand) && operand.text.find_first_not_of("-0.") == std::string::npos;
  };
  if (call.is_call("*") && std::ranges::any_of(call.operands, is_zero)) return Keeping::kNot;
  if (call.operands.size() - std::ranges::count_if(call.operands, is_literal) == 1) {
    return Keeping::kSurely;
  }
  const bool are_columns = std::ranges::all_of(call.operands, [](const Expression& operand) {
    return operand.kind == Expression::Kind::kColumn;
  });
  return are_columns ? Keeping::kNot : Keeping::kPerhaps;
}

Keeping keeping_of_call(const Expression& call, const Scope& scope) {
  if (call.is_arithmetic() || call.is_sign()) return keeping_of_arithmetic(call);
  if (call.is_call("TO_BASE64")) return Keeping::kSurely;
  if (call.text.starts_with("DATE_FORMAT") && call.operands.size() > 1) {
    const bool is_date = type_of(call.operands.front(), scope).root == Root::kDate;
    return contains(call.operands[1].text, is_date ? "dd" : "ss") ? Keeping::kPerhaps
                                                                  : Keeping::kNot;
  }
  const bool is_users = !expression::is_in_some_release(call.text);
  return is_users || is_one_of(call.text, kDoubtfulFunctions) ? Keeping::kPerhaps : Keeping::kNot;
}

// `most` is what the expressions around this one keep of it.
void add_kept(const Expression& expression, const Scope& scope, Keeping most, Kept& kept) {
  poll_interrupt();
  const std::vector<Expression>& operands = expression.operands;
  if (expression.kind == Expression::Kind::kColumn) {
    kept[expression.text] = std::max(kept[expression.text], most);
  } else if (is_join(expression)) {
    std::vector<Piece> pieces;
    add_pieces(expression, scope, pieces);
    most = std::min(most, keeping_of_join(pieces));
    for (const Piece& piece : pieces) add_kept(*piece.expression, scope, most, kept);
  } else if (expression.is_call("COALESCE") || expression.is_call("IFNULL")) {
    for (const Expression& operand : operands) {
      add_kept(operand, scope, most, kept);
      most = std::min(most, Keeping::kPerhaps);
    }
  } else if (!operands.empty()) {
    most = std::min(
        most, expression.kind == Expression::Kind::kCast
                  ? keeping_of_cast(type_of(operands.front(), scope), type_of(expression, scope))
                  : keeping_of_call(expression, scope));
    for (const Expression& operand : operands) add_kept(operand, scope, most, kept);
  }
}

}  // namespace

void trace_values(OutputColumn& column, const Scope& scope) {
  const Expression* value = column.expression;
  add_kept(*value, scope, Keeping::kSurely, column.kept);
  // A wider type leaves the value what it was.
  while (value->kind == Expression::Kind::kCast &&
         keeping_of_cast(type_of(value->operands.front(), scope), type_of(*value, scope)) ==
             Keeping::kSurely) {
    value = &value->operands.front();
  }
  add_pieces(*value, scope, column.pieces);
}

}  // namespace route_router::merge

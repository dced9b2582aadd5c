// A transform's `projection` and `filter`, read far enough to know which columns they use and give.
// Flink CDC parses them with Calcite, whose grammar is far larger than this one. So a text that is
// not understood here is called refused only where Calcite surely refuses it too.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/interrupt.h"

namespace route_router::pipeline {

// Deeper expressions are not understood, which bounds every recursion over one.
inline constexpr int kMaxExpressionDepth = 100;

struct Expression {
  enum class Kind : std::uint8_t {
    kStar,
    kColumn,  // `text` is its name
    kString,  // `text` is its value
    kNumber,
    kKeyword,  // TRUE, FALSE, NULL, a unit of time, ...; `text` is in upper case
    kCast,     // `text` is the type
    kCall,     // `text` is the function or operator, in upper case
  };

  bool operator==(const Expression&) const = default;

  bool is_call(std::string_view name) const { return kind == Kind::kCall && text == name; }

  Kind kind = Kind::kCall;
  std::string text = {};
  std::vector<Expression> operands = {};
};

// Visits the expression and all that it is made of.
template <typename Visit>
void for_each_part(const Expression& expression, const Visit& visit) {
  poll_interrupt();
  visit(expression);
  for (const Expression& operand : expression.operands) for_each_part(operand, visit);
}

// Equal for expressions that differ only in blanks, quotes and the letter case of keywords.
std::string canonical_text(const Expression& expression);

// The same for a message: each quoted text, which may be a secret, is '...'.
std::string shown_text(Expression expression);

struct SelectItem {
  Expression value;
  std::string name = {};  // of the column that it gives; empty for `*`
  bool has_alias = false;
};

struct SyntaxFault {
  bool is_refused;  // Flink CDC surely refuses the text; otherwise it is just not understood
  std::string reason;
  std::string hint = {};
};

struct ParsedText {
  std::vector<SelectItem> items;  // a filter has one, without a name; none if there is a fault
  std::optional<SyntaxFault> fault;
};

// In a projection, `\*` stands for `*`.
ParsedText parse_projection(std::string_view text);
ParsedText parse_filter(std::string_view text);

// The name as a projection must spell it.
std::string spell_column(std::string_view name);

}  // namespace route_router::pipeline

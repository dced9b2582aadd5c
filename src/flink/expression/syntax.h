// A transform's `projection` and `filter` as trees. Flink CDC parses them with Calcite, of whose
// grammar it can run only a small part. That part is read here. A text that uses more of the
// grammar is "not understood"; any other text that cannot be read is one that Calcite refuses too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/interrupt.h"
#include "flink/schema/type.h"

namespace route_router::expression {

// The limits of one projection or filter. The depth bounds every recursion over a tree. A run of
// AND, OR or ||, a list and a CASE each count as one level, however long they are.
inline constexpr std::size_t kMaxTextBytes = std::size_t{256} << 10;
inline constexpr int kMaxDepth = 200;

struct Expression {
  enum class Kind : std::uint8_t {
    kStar,
    kColumn,  // `text` is its name
    kString,  // `text` is its value
    kNumber,
    kKeyword,  // TRUE, FALSE, NULL, a unit of time, ...; `text` is in upper case
    kTyped,    // `text` is DATE, TIME, TIMESTAMP or INTERVAL; then come the string and any unit
    kCast,     // `text` is the type's name, or empty for a cast that Calcite adds
    kCall,     // `text` is the function or operator in upper case, such as "NOT IN" or "IS NULL".
               // CASE has a condition and a value for each WHEN, and then the value for ELSE.
  };

  bool is_call(std::string_view name) const { return kind == Kind::kCall && text == name; }
  bool is_null() const { return kind == Kind::kKeyword && text == "NULL"; }
  bool is_interval() const { return kind == Kind::kTyped && text == "INTERVAL"; }
  bool is_sign() const { return operands.size() == 1 && (is_call("-") || is_call("+")); }
  bool is_arithmetic() const {
    return kind == Kind::kCall && operands.size() == 2 && text.find_first_of("+-*/%") == 0;
  }

  Kind kind = Kind::kCall;
  std::string text = {};
  std::vector<Expression> operands = {};
  std::string_view source = {};  // its span of the parsed text
  schema::Type type = {};        // a cast's target; validate() fills in the others
  int depth = 1;
};

// Visits the expression and all that it is made of.
template <typename Visit>
void for_each_part(const Expression& expression, const Visit& visit) {
  poll_interrupt();
  visit(expression);
  for (const Expression& operand : expression.operands) for_each_part(operand, visit);
}

// The expression as it was written, for a message. A string may be a secret, so each is '...'.
std::string shown(const Expression& expression);

// Equal for expressions that differ only in blanks, quotes and the letter case of keywords. It
// holds the strings, so it is for comparing and never for a message.
std::string canonical_text(const Expression& expression);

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
  std::shared_ptr<const std::string> text = {};  // what the spans point into
};

// Both throw Error past a limit. In a projection, `\*` stands for `*`.
ParsedText parse_projection(std::string_view text);
ParsedText parse_filter(std::string_view text);

}  // namespace route_router::expression

#include "flink/pipeline/transform_syntax.h"

#include <algorithm>
#include <string>

#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::pipeline {
namespace {

using sqltext::Token;

// `list` has a blank before and after each entry.
bool is_listed(std::string_view list, std::string_view word) {
  return contains(list, fmt::format(" {} ", ascii_upper(word)));
}

bool is_among(const Token& token, std::string_view list) {
  return (token.kind == Token::Kind::kWord || token.kind == Token::Kind::kSymbol) &&
         is_listed(list, token.text);
}

SyntaxFault refusal(std::string reason, std::string hint = {}) {
  return {true, std::move(reason), std::move(hint)};
}

std::optional<SyntaxFault> find_foreign_token(const Token& token, const Token& next) {
  if (token.kind == Token::Kind::kUnclosed) return refusal("has a quote that is never closed");
  if (token.quote == '"') {
    return refusal("has double quotes",
                   "Write text in single quotes, and a column's name in backticks.");
  }
  if (token.kind == Token::Kind::kDelimiter) return refusal("has a semicolon");
  if (token.is("\\")) {
    return refusal("has a backslash", R"(Only a projection's "\*" may have one.)");
  }
  if (token.is("=") && next.is("=")) return refusal(R"(has "==")", R"(Write "=".)");
  if (token.is("&") && next.is("&")) return refusal(R"(has "&&")", "Write AND.");
  return std::nullopt;
}

}  // namespace

bool is_reserved_word(std::string_view word) {
  return is_listed(
      " ALL AND ARRAY AS AVG BEGIN BETWEEN BOTH BY CALL CASE CAST CHECK CLOSE COLUMN COMMIT "
      "CONDITION COUNT CURRENT CYCLE DATE DAY DEFAULT DELETE DISTINCT ELEMENT ELSE END ESCAPE "
      "EXISTS EXTERNAL FILTER FLOOR FOR FREE FROM FULL FUNCTION GLOBAL GROUP HOUR IDENTITY IN "
      "INTERVAL IS LANGUAGE LEADING LEFT LIKE LIMIT LOCAL MATCH MAX MEMBER METHOD MIN MINUTE "
      "MODULE MONTH NEW NO NOT OFFSET OLD ON OPEN OR ORDER PARAMETER PARTITION PATTERN PERCENT "
      "PERIOD POSITION POWER PRECISION PRIMARY RANGE RANK REF RELEASE RESULT RIGHT ROW ROWS SCOPE "
      "SEARCH SECOND SELECT SET START STREAM SUM SYSTEM TABLE THEN TIME TIMESTAMP TO TRAILING "
      "TRIGGER UNIQUE UPDATE VALUE VALUES WHEN WHERE WINDOW YEAR ",
      word);
}

std::optional<SyntaxFault> find_sure_fault(std::span<const Token> tokens) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    poll_interrupt();
    const Token& token = tokens[at];
    const Token& next = tokens[at + 1];
    if (auto fault = find_foreign_token(token, next)) return fault;
    if (token.is("(")) ++depth;
    if (token.is(")") && depth-- == 0) return refusal(R"x(has a ")" without a "(")x");
    const bool ends = next.kind == Token::Kind::kEnd || is_among(next, " , ) AND OR ");
    if (ends && is_among(token, " , = <> != < > <= >= + - / % || AND OR NOT AS IS IN LIKE ")) {
      return refusal("has nothing after " + quote(token.text));
    }
  }
  if (depth > 0) return refusal(R"x(has a "(" without a ")")x");
  if (is_among(tokens.front(), " , AND OR SELECT WHERE ")) {
    return refusal("starts with " + quote(tokens.front().text));
  }
  return std::nullopt;
}

}  // namespace route_router::pipeline

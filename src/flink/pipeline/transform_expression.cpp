#include "flink/pipeline/transform_expression.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "base/sqltext/quoting.h"
#include "base/sqltext/tokenizer.h"
#include "base/text.h"
#include "flink/pipeline/transform_syntax.h"

namespace route_router::pipeline {
namespace {

using sqltext::Token;
using enum Expression::Kind;
using Words = std::initializer_list<std::string_view>;

bool is_any(const Token& token, Words words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return token.is(word); });
}

// Recursive descent. Every failure throws a SyntaxFault.
class ExpressionParser {
 public:
  explicit ExpressionParser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  std::vector<SelectItem> read_projection() {
    std::vector<SelectItem> items;
    do {
      items.push_back(read_item());
    } while (take(","));
    return items;
  }

  std::vector<SelectItem> read_filter() {
    SelectItem item{read_expression()};
    if (peek().is(",")) {
      throw SyntaxFault{true, "has a comma between conditions", "Join them with AND or OR."};
    }
    if (!at_end()) give_up();
    return {std::move(item)};
  }

 private:
  const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }
  bool at_end() const { return peek().kind == Token::Kind::kEnd; }

  const Token& take_any() {
    poll_interrupt();
    if (at_end()) give_up();
    return tokens_[at_++];
  }
  std::string take_keyword() {
    if (peek().kind == Token::Kind::kString) give_up();
    return ascii_upper(take_any().text);
  }
  bool take(std::string_view word) { return peek().is(word) && !take_any().text.empty(); }
  void expect(std::string_view word) {
    if (!take(word)) give_up();
  }

  [[noreturn]] void give_up() const {
    throw SyntaxFault{false, at_end() ? "ends early"
                             : peek().kind == Token::Kind::kString
                                 ? "is unclear at a quoted text"
                                 : "is unclear at " + quote(peek().text)};
  }

  // Outside parentheses, where it cannot be a function's keyword, a reserved word is a sure fault.
  std::string read_name() {
    if (!peek().is_name()) give_up();
    if (peek().kind == Token::Kind::kWord && is_reserved_word(peek().text)) {
      const bool stands_alone = peek(1).kind == Token::Kind::kEnd ||
                                is_any(peek(1), {",", "AS", "=", "<>", "!=", "<", ">",
                                                 "<=", ">=", "IS", "IN", "LIKE", "BETWEEN"});
      if (!stands_alone || open_calls_ > 0) give_up();
      throw SyntaxFault{true,
                        fmt::format("uses the reserved word {} as a name", quote(peek().text)),
                        fmt::format("Write {}.", spell_column(peek().text))};
    }
    return take_any().text;
  }

  SelectItem read_item() {
    SelectItem item{take("*") ? Expression{kStar} : read_expression()};
    if (item.value.kind != kStar && (take("AS") || peek().is_name())) {
      item.name = read_name();
      item.has_alias = true;
    }
    if (!at_end() && !peek().is(",")) give_up();
    if (item.has_alias || item.value.kind == kStar) return item;
    if (item.value.kind != kColumn) {
      throw SyntaxFault{true, "has an expression without a name", R"(Add "AS name" after it.)"};
    }
    item.name = item.value.text;
    return item;
  }

  Expression read_expression() {
    if (++depth_ > kMaxExpressionDepth) throw SyntaxFault{false, "is nested too deeply"};
    Expression expression = read_chain({"AND", "OR"}, &ExpressionParser::read_condition);
    --depth_;
    return expression;
  }

  // A run of operators is one flat call, so that a long one is not deep. Where they differ, its
  // name lists them all.
  Expression read_chain(Words operators, Expression (ExpressionParser::*read_operand)()) {
    Expression first = (this->*read_operand)();
    if (!is_any(peek(), operators)) return first;
    Expression chain;
    chain.operands.push_back(std::move(first));
    std::vector<std::string> names;
    while (is_any(peek(), operators)) {
      names.push_back(take_keyword());
      chain.operands.push_back((this->*read_operand)());
    }
    const bool alike = std::ranges::adjacent_find(names, std::not_equal_to()) == names.end();
    chain.text = alike ? names.front() : join(names, " ");
    return chain;
  }

  Expression read_value() {
    return read_chain({"||", "+", "-", "*", "/", "%"}, &ExpressionParser::read_operand);
  }

  static Expression call_on(std::string name, Expression operand) {
    Expression call{kCall, std::move(name)};
    call.operands.push_back(std::move(operand));
    return call;
  }

  Expression read_condition() {
    bool negated = false;
    while (take("NOT")) negated = !negated;
    Expression condition = read_comparison();
    return negated ? call_on("NOT", std::move(condition)) : std::move(condition);
  }

  Expression read_comparison() {
    Expression left = read_value();
    if (!is_any(peek(),
                {"=", "<>", "!=", "<", ">", "<=", ">=", "IS", "NOT", "IN", "LIKE", "BETWEEN"})) {
      return left;
    }
    Expression call = call_on(take_keyword(), std::move(left));
    if (call.text == "!=") call.text = "<>";
    if (call.text == "NOT") {
      if (!is_any(peek(), {"IN", "LIKE", "BETWEEN"})) give_up();
      call.text += " " + take_keyword();
    }
    if (call.text == "IS") {
      if (take("NOT")) call.text += " NOT";
      if (!is_any(peek(), {"NULL", "TRUE", "FALSE", "UNKNOWN", "DISTINCT"})) give_up();
      call.text += " " + take_keyword();
      if (!call.text.ends_with("DISTINCT")) return call;
      expect("FROM");
    }
    if (call.text.ends_with("IN")) {
      expect("(");
      read_arguments(call);
      return call;
    }
    call.operands.push_back(read_value());
    if (take(call.text.ends_with("BETWEEN") ? "AND" : "ESCAPE")) {
      call.operands.push_back(read_value());
    }
    return call;
  }

  Expression read_operand() {
    const bool negative = take("-");
    Expression operand = read_primary();
    if (peek().is("[")) operand = call_on("ITEM", std::move(operand));
    while (take("[")) {
      operand.operands.push_back(read_expression());
      expect("]");
    }
    if (!negative) return operand;
    if (operand.kind == kNumber) return {kNumber, "-" + operand.text};
    return call_on("-", std::move(operand));
  }

  Expression read_primary() {
    const Token& token = peek();
    if (token.kind == Token::Kind::kString) return {kString, take_any().text};
    if (token.kind == Token::Kind::kNumber) return {kNumber, take_any().text};
    if (is_any(token, {"TRUE", "FALSE", "NULL"})) return {kKeyword, take_keyword()};
    if (take("CASE")) return read_case();
    if (take("(")) {
      Expression inner = read_expression();
      expect(")");
      return inner;
    }
    if (token.is_name() && peek(1).is("(")) return read_call();
    if (is_any(token, {"CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME",
                       "LOCALTIMESTAMP"})) {
      return {kCall, take_keyword()};
    }
    if (is_any(token, {"DATE", "TIME", "TIMESTAMP"}) && peek(1).kind == Token::Kind::kString) {
      std::string type = take_keyword();
      return call_on(std::move(type), {kString, take_any().text});
    }
    return {kColumn, read_name()};
  }

  Expression read_case() {
    Expression call{kCall, "CASE"};
    if (!peek().is("WHEN")) call.operands.push_back(read_expression());
    while (is_any(peek(), {"WHEN", "THEN", "ELSE"})) {
      call.operands.push_back({kKeyword, take_keyword()});
      call.operands.push_back(read_expression());
    }
    expect("END");
    return call;
  }

  Expression read_call() {
    Expression call{kCall, take_keyword()};
    expect("(");
    if (call.text == "CAST") return read_cast();
    const bool starts_with_unit = call.text.starts_with("TIMESTAMP") || call.text == "EXTRACT";
    if ((starts_with_unit && peek().kind == Token::Kind::kWord) ||
        is_any(peek(), {"BOTH", "LEADING", "TRAILING"})) {
      call.operands.push_back({kKeyword, take_keyword()});
      if (!take(",")) take("FROM");
    }
    if (!take(")")) read_arguments(call);
    return call;
  }

  // After the "(", and up to its ")".
  void read_arguments(Expression& call) {
    ++open_calls_;
    do {
      call.operands.push_back(read_expression());
    } while (take(",") || take("FROM") || take("FOR"));
    --open_calls_;
    expect(")");
  }

  Expression read_cast() {
    Expression cast = call_on("", read_expression());
    cast.kind = kCast;
    expect("AS");
    cast.text = take_keyword();
    if (take("(")) {
      cast.text += "(";
      while (!take(")")) cast.text += take_keyword();
      cast.text += ")";
    }
    expect(")");
    return cast;
  }

  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  int depth_ = 0;
  int open_calls_ = 0;
};

ParsedText parse_with(std::string_view text, std::vector<SelectItem> (ExpressionParser::*read)()) {
  std::vector<Token> tokens = sqltext::tokenize(text, sqltext::Syntax::kCalcite);
  if (auto fault = find_sure_fault(tokens)) return {{}, std::move(fault)};
  try {
    return {(ExpressionParser(std::move(tokens)).*read)(), std::nullopt};
  } catch (const SyntaxFault& fault) {
    return {{}, fault};
  }
}

void hide_texts(Expression& expression) {
  poll_interrupt();
  if (expression.kind == kString) expression.text = "...";
  for (Expression& operand : expression.operands) hide_texts(operand);
}

}  // namespace

std::string canonical_text(const Expression& expression) {
  if (expression.kind == kColumn) return spell_column(expression.text);
  if (expression.kind == kString)
    return fmt::format("'{}'", replace_all(expression.text, "'", "''"));
  if (expression.kind != kCall && expression.kind != kCast) return expression.text;
  std::vector<std::string> operands;
  for (const Expression& operand : expression.operands) {
    poll_interrupt();
    operands.push_back(canonical_text(operand));
  }
  return fmt::format("{}({})", expression.text, join(operands, ", "));
}

std::string shown_text(Expression expression) {
  hide_texts(expression);
  return canonical_text(expression);
}

ParsedText parse_projection(std::string_view text) {
  return parse_with(replace_all(text, R"(\*)", "*"), &ExpressionParser::read_projection);
}

ParsedText parse_filter(std::string_view text) {
  return parse_with(text, &ExpressionParser::read_filter);
}

std::string spell_column(std::string_view name) {
  const bool is_plain =
      !name.empty() && !is_digit(name.front()) && !is_reserved_word(name) &&
      std::ranges::all_of(name, [](char c) { return is_ascii_alnum(c) || c == '_'; });
  return is_plain ? std::string(name) : sqltext::quote_name(name, sqltext::Syntax::kCalcite);
}

}  // namespace route_router::pipeline

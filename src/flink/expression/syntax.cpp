#include "flink/expression/syntax.h"

#include <algorithm>
#include <charconv>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/sqltext/tokenizer.h"
#include "base/text.h"
#include "flink/expression/words.h"

namespace route_router::expression {
namespace {

using schema::Root;
using sqltext::Token;
using enum Expression::Kind;

bool is_any(const Token& token, std::string_view list) {
  return (token.kind == Token::Kind::kWord || token.kind == Token::Kind::kSymbol) &&
         is_listed(ascii_upper(token.text), list);
}

bool is_string(const Token& token) { return token.kind == Token::Kind::kString; }

SyntaxFault refusal(std::string reason, std::string hint = {}) {
  return {true, std::move(reason), std::move(hint)};
}

// Operators of other dialects. One of two symbols is known by its first.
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
  if (token.is("!")) return refusal(R"(has "!")", "Write NOT.");
  if (token.is("::")) return refusal(R"(has "::")", "Write CAST(value AS type).");
  return std::nullopt;
}

// Whether the token may begin a part of Calcite's grammar that the parser below lacks, or a
// variable that was not filled in.
bool begins_other_grammar(const Token& token, const Token& next) {
  const bool prefixes_string =
      is_string(token) || (token.kind == Token::Kind::kWord && token.end == next.begin &&
                           !is_reserved_word(token.text));
  return (is_string(next) && prefixes_string) || is_any(token, ". { [ & COLLATE OVER UESCAPE") ||
         (is_any(token, "ROW ALL DISTINCT STREAM") && token.begin == 0 && !next.is(",")) ||
         (token.is("ROW") && next.is("(")) || (token.is("GROUP") && next.is("BY"));
}

// How tightly an operator binds in Calcite.
enum Level {
  kNoOperator,
  kOrLevel,
  kAndLevel,
  kNotLevel,
  kIsLevel,
  kCompareLevel,
  kInLevel,
  kSumLevel,
  kProductLevel
};

Level level_of(const Token& token) {
  if (token.is("OR")) return kOrLevel;
  if (token.is("AND")) return kAndLevel;
  if (token.is("IS")) return kIsLevel;
  if (is_any(token, "= <> != < > <= >=")) return kCompareLevel;
  if (is_any(token, "NOT IN BETWEEN LIKE SIMILAR")) return kInLevel;
  if (is_any(token, "+ -")) return kSumLevel;
  return is_any(token, "* / % ||") ? kProductLevel : kNoOperator;
}

// The types that Flink CDC can cast to.
schema::Type cast_target(std::string_view name, std::span<const int> sizes) {
  constexpr std::pair<std::string_view, Root> kTargets[] = {
      {"BOOLEAN", Root::kBoolean},    {"TINYINT", Root::kTinyInt},
      {"SMALLINT", Root::kSmallInt},  {"INT INTEGER", Root::kInt},
      {"BIGINT", Root::kBigInt},      {"FLOAT", Root::kFloat},
      {"DOUBLE", Root::kDouble},      {"DECIMAL DEC NUMERIC", Root::kDecimal},
      {"TIMESTAMP", Root::kTimestamp}};
  if (is_listed(name, "CHAR CHARACTER VARCHAR STRING")) return schema::string_type();
  for (const auto& [names, root] : kTargets) {
    if (!is_listed(name, names)) continue;
    if (root != Root::kDecimal && root != Root::kTimestamp && !sizes.empty()) {
      throw refusal(fmt::format("gives {} a size", name), "Leave the size out.");
    }
    return {root, sizes.empty() ? 0 : sizes[0], sizes.size() < 2 ? 0 : sizes[1]};
  }
  return {};
}

[[noreturn]] void throw_past_limit(const std::string& what) {
  throw Error(ErrorKind::kLimit, "an expression " + what,
              "Make it simpler, or move the work into a user-defined function.");
}

// Precedence climbing. Every failure throws a SyntaxFault.
class Parser {
 public:
  explicit Parser(std::string_view text)
      : text_(text), tokens_(sqltext::tokenize(text, sqltext::Syntax::kCalcite)) {
    for (std::size_t at = 0; at + 1 < tokens_.size(); ++at) {
      poll_interrupt();
      if (auto fault = find_foreign_token(tokens_[at], tokens_[at + 1])) throw std::move(*fault);
      // What seems a word between two strings is most likely within one.
      if (is_string(tokens_[at]) && tokens_[at + 1].is_name() &&
          tokens_[at].end == tokens_[at + 1].begin && !is_reserved_word(tokens_[at + 1].text) &&
          std::ranges::any_of(std::span(tokens_).subspan(at + 1), is_string)) {
        throw refusal("has a quote within a string", "Double the quote.");
      }
      // Of "&", only that of U&'text' is Calcite's.
      if (tokens_[at].is("&") && !is_string(tokens_[at + 1])) continue;
      has_other_grammar_ = has_other_grammar_ || begins_other_grammar(tokens_[at], tokens_[at + 1]);
    }
  }

  std::vector<SelectItem> read_projection() {
    std::vector<SelectItem> items;
    do {
      items.push_back(read_item());
    } while (take(","));
    return items;
  }

  std::vector<SelectItem> read_filter() {
    std::vector<SelectItem> items;
    items.push_back({read_expression()});
    if (peek().is(",")) {
      throw refusal("has a comma between conditions", "Join them with AND or OR.");
    }
    if (!at_end()) give_up();
    return items;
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
  bool take(std::string_view word) { return peek().is(word) && !take_any().text.empty(); }
  void expect(std::string_view word) {
    if (!take(word)) give_up(word);
  }
  std::string take_keyword(std::string_view among = {}) {
    if (among.empty() ? peek().kind != Token::Kind::kWord : !is_any(peek(), among)) give_up();
    return ascii_upper(take_any().text);
  }

  [[noreturn]] void give_up(std::string_view wanted = {}) const {
    const auto name = [](const Token& token) {
      return is_string(token) ? "a string" : quote(token.text);
    };
    std::string where = at_ == 0 ? "at its start" : "after " + name(tokens_[at_ - 1]);
    if (has_other_grammar_) throw SyntaxFault{false, "is not understood " + where};
    if (!wanted.empty()) throw refusal(fmt::format("lacks {} {}", quote(wanted), where));
    if (at_end()) throw refusal("has nothing " + where);
    const bool is_regex = is_any(peek(), "REGEXP RLIKE ILIKE ~");
    throw refusal(fmt::format("cannot have {} {}", name(peek()), where),
                  is_regex ? "Write LIKE, which takes a regular expression in Flink CDC." : "");
  }

  // Gives the node its span, from the token `first` to the last one taken.
  Expression finish(Expression node, std::size_t first) const {
    const std::size_t begin = tokens_[first].begin;
    node.source = text_.substr(begin, tokens_[at_ - 1].end - begin);
    return node;
  }

  static void add(Expression& node, Expression operand) {
    node.depth = std::max(node.depth, operand.depth + 1);
    check_depth(node.depth);
    node.operands.push_back(std::move(operand));
  }
  static Expression call_on(std::string name, Expression operand) {
    Expression call{kCall, std::move(name)};
    add(call, std::move(operand));
    return call;
  }
  static void check_depth(int depth) {
    if (depth > kMaxDepth) throw_past_limit(fmt::format("is more than {} levels deep", kMaxDepth));
  }

  Expression read_leaf(Expression::Kind kind) {
    std::string text = kind == kKeyword ? take_keyword() : take_any().text;
    return finish({kind, std::move(text)}, at_ - 1);
  }

  std::string read_name() {
    if (!peek().is_name()) give_up();
    if (peek().kind == Token::Kind::kWord && is_reserved_word(peek().text)) {
      const bool stands_alone = peek(1).kind == Token::Kind::kEnd ||
                                level_of(peek(1)) != kNoOperator ||
                                is_any(peek(1), ", ) AS THEN ELSE END");
      if (!stands_alone || level_of(peek()) != kNoOperator || has_other_grammar_) give_up();
      throw refusal(fmt::format("uses the reserved word {} as a name", quote(peek().text)),
                    fmt::format("Write {}.", spell_column(peek().text)));
    }
    return take_any().text;
  }

  SelectItem read_item() {
    SelectItem item{peek().is("*") ? read_leaf(kStar) : read_expression()};
    if (item.value.kind != kStar && (take("AS") || peek().is_name() || is_string(peek()))) {
      item.name = is_string(peek()) ? take_any().text : read_name();
      item.has_alias = true;
    }
    if (!at_end() && !peek().is(",")) give_up();
    if (item.has_alias || item.value.kind == kStar) return item;
    if (item.value.kind != kColumn) {
      throw refusal("has an expression without a name", R"(Add "AS name" after it.)");
    }
    item.name = item.value.text;
    return item;
  }

  // Reads on while the operators bind more tightly than `outer`.
  Expression read_expression(Level outer = kNoOperator) {
    check_depth(++nesting_);
    const std::size_t first = at_;
    Expression left = read_operand();
    while (level_of(peek()) > outer) left = finish(read_operation(std::move(left)), first);
    --nesting_;
    return left;
  }

  Expression read_operation(Expression left) {
    const Level level = level_of(peek());
    std::string name = ascii_upper(take_any().text);
    if (name == "IS") return read_is(std::move(left));
    if (name == "!=") name = "<>";
    if (name == "NOT") name += " " + take_keyword("IN BETWEEN LIKE SIMILAR");
    const bool goes_on = left.is_call(name) && is_listed(name, "AND OR ||");
    Expression call = goes_on ? std::move(left) : call_on(name, std::move(left));
    if (name.ends_with("IN")) {
      expect("(");
      read_arguments(call);
      return call;
    }
    if (name.ends_with("SIMILAR")) call.text += " " + take_keyword("TO");
    if (name.ends_with("BETWEEN")) {
      if (!take("ASYMMETRIC") && take("SYMMETRIC")) call.text += " SYMMETRIC";
      add(call, read_expression(level));
      expect("AND");
    }
    add(call, read_expression(level));
    if (level == kInLevel && take("ESCAPE")) add(call, read_expression(level));
    return call;
  }

  Expression read_is(Expression left) {
    Expression call = call_on(take("NOT") ? "IS NOT " : "IS ", std::move(left));
    call.text += take_keyword("NULL TRUE FALSE UNKNOWN DISTINCT");
    if (call.text.ends_with("DISTINCT")) {
      call.text += " " + take_keyword("FROM");
      add(call, read_expression(kCompareLevel));
    }
    return call;
  }

  Expression read_operand() {
    const std::size_t first = at_;
    if (take("NOT")) return finish(call_on("NOT", read_expression(kNotLevel)), first);
    if (is_any(peek(), "+ -")) {
      const std::string sign = take_any().text;
      Expression operand = read_expression(kProductLevel);
      if (operand.kind != kNumber) return finish(call_on(sign, std::move(operand)), first);
      if (sign == "-") {
        operand.text = operand.text[0] == '-' ? operand.text.substr(1) : "-" + operand.text;
      }
      return finish(std::move(operand), first);
    }
    if (take("(")) {
      Expression inner = read_expression();
      expect(")");
      return inner;
    }
    Expression operand = finish(read_primary(), first);
    while (take("[")) {
      // An element of a collection, or with ARRAY or MAP before it, a new one.
      const bool is_new = operand.kind == kKeyword;
      operand = is_new ? Expression{kCall, operand.text} : call_on("ITEM", std::move(operand));
      read_arguments(operand, "]");
      operand = finish(std::move(operand), first);
    }
    return operand;
  }

  Expression read_primary() {
    const Token& token = peek();
    if (is_string(token)) return read_leaf(kString);
    if (token.kind == Token::Kind::kNumber) return read_leaf(kNumber);
    if (is_any(token, "TRUE FALSE NULL") || (is_any(token, "ARRAY MAP") && peek(1).is("["))) {
      return read_leaf(kKeyword);
    }
    if (take("CASE")) return read_case();
    if (token.is_name() && peek(1).is("(")) return read_call();
    if (is_any(token, "CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP")) {
      return {kCall, take_keyword()};
    }
    if (is_any(token, "DATE TIME TIMESTAMP INTERVAL") && is_string(peek(1))) return read_typed();
    if (token.is("INTERVAL") && peek(1).kind == Token::Kind::kNumber) {
      throw refusal("has an INTERVAL without quotes", "Write it like INTERVAL '1' DAY.");
    }
    // These are reserved, but Calcite reads them as names, and Flink CDC takes those for columns.
    const bool is_variable =
        is_any(token, "USER CURRENT_USER SESSION_USER SYSTEM_USER CURRENT_ROLE");
    return {kColumn, is_variable ? take_any().text : read_name()};
  }

  Expression read_typed() {
    Expression literal{kTyped, take_keyword()};
    add(literal, read_leaf(kString));
    if (literal.text == "INTERVAL") {
      add(literal, read_leaf(kKeyword));
      has_other_grammar_ = has_other_grammar_ || is_any(peek(), "( TO");
    }
    return literal;
  }

  // As in Calcite, CASE a WHEN b becomes CASE WHEN a = b.
  Expression read_case() {
    const std::size_t first = at_ - 1;
    Expression call{kCall, "CASE"};
    const auto subject = peek().is("WHEN") ? std::nullopt : std::optional(read_expression());
    do {
      expect("WHEN");
      Expression condition = read_expression();
      if (subject) {
        has_other_grammar_ = has_other_grammar_ || peek().is(",");
        for_each_part(*subject,
                      [&](const Expression& part) { copied_bytes_ += 1 + part.text.size(); });
        if (copied_bytes_ > kMaxTextBytes) throw_past_limit("repeats too much in its CASE");
        Expression equality = call_on("=", *subject);
        add(equality, std::move(condition));
        condition = finish(std::move(equality), first);
      }
      add(call, std::move(condition));
      expect("THEN");
      add(call, read_expression());
    } while (peek().is("WHEN"));
    add(call, take("ELSE") ? read_expression() : Expression{kKeyword, "NULL", {}, "NULL"});
    expect("END");
    return call;
  }

  Expression read_call() {
    const std::size_t first = at_;
    Expression call{kCall, ascii_upper(peek().text)};
    // A tree could not tell such a function from the operator.
    if (!is_java_name(call.text) || is_listed(call.text, "AND OR NOT IN BETWEEN LIKE CASE")) {
      give_up();
    }
    take_any();
    expect("(");
    if (call.text == "CAST") return read_cast();
    if (call.text == "TRY_CAST") return call_on("TRY_CAST", finish(read_cast(), first));
    if (call.text == "CEILING") call.text = "CEIL";
    if (is_listed(call.text, "TIMESTAMPADD TIMESTAMPDIFF EXTRACT")) {
      add(call, read_leaf(kKeyword));
      expect(call.text == "EXTRACT" ? "FROM" : ",");
    } else if (call.text == "TRIM" && is_any(peek(), "BOTH LEADING TRAILING")) {
      if (!take("BOTH")) add(call, read_leaf(kKeyword));
      take("FROM");
    } else if (call.text == "POSITION") {
      add(call, read_expression(kInLevel));
      expect("IN");
    }
    if (take(")")) return call;
    const bool has_words = is_listed(call.text, "SUBSTRING TRIM POSITION OVERLAY");
    read_arguments(call, ")", has_words ? ", FROM FOR PLACING" : ",");
    return call;
  }

  void read_arguments(Expression& call, std::string_view closing = ")",
                      std::string_view separators = ",") {
    add(call, read_expression());
    while (is_any(peek(), separators)) {
      take_any();
      add(call, read_expression());
    }
    expect(closing);
  }

  Expression read_cast() {
    Expression cast{kCast};
    add(cast, read_expression());
    expect("AS");
    if (!peek().is_name()) give_up();
    cast.text = ascii_upper(take_any().text);
    if (cast.text == "DOUBLE") take("PRECISION");
    if (cast.text.starts_with("CHAR")) take("VARYING");
    std::vector<int> sizes;
    while (take(sizes.empty() ? "(" : ",")) {
      if (peek().kind != Token::Kind::kNumber) give_up();
      const std::string& digits = take_any().text;
      std::uint16_t size = UINT16_MAX;
      std::from_chars(digits.data(), digits.data() + digits.size(), size);
      sizes.push_back(size);
    }
    if (!sizes.empty()) expect(")");
    cast.type = cast_target(cast.text, sizes);
    has_other_grammar_ = has_other_grammar_ || is_any(peek(), "WITH WITHOUT CHARACTER ARRAY");
    expect(")");
    return cast;
  }

  std::string_view text_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  int nesting_ = 0;
  std::size_t copied_bytes_ = 0;
  bool has_other_grammar_ = false;
};

ParsedText parse_with(std::string text, std::vector<SelectItem> (Parser::*read)()) {
  if (text.size() > kMaxTextBytes) {
    throw_past_limit(fmt::format("is longer than {} KiB", kMaxTextBytes >> 10));
  }
  auto owned = std::make_shared<const std::string>(std::move(text));
  try {
    std::vector<SelectItem> items = (Parser(*owned).*read)();
    return {std::move(items), std::nullopt, std::move(owned)};
  } catch (const SyntaxFault& fault) {
    return {{}, fault};
  }
}

}  // namespace

std::string shown(const Expression& expression) {
  constexpr std::size_t kMostBytes = 1000;
  std::string_view source = expression.source.substr(0, kMostBytes);
  source = source.substr(0, valid_utf8_prefix(source));
  std::string text;
  std::size_t end = 0;
  for (const Token& token : sqltext::tokenize(source, sqltext::Syntax::kCalcite)) {
    if (token.kind == Token::Kind::kEnd || token.kind == Token::Kind::kUnclosed) break;
    if (token.begin > end) text += ' ';
    text += is_string(token) ? "'...'" : source.substr(token.begin, token.end - token.begin);
    end = token.end;
  }
  return shorten(source.size() < expression.source.size() ? text + " ..." : text);
}

std::string canonical_text(const Expression& expression) {
  if (expression.kind == kColumn) return spell_column(expression.text);
  if (expression.kind == kString) return "'" + replace_all(expression.text, "'", "''") + "'";
  if (expression.kind != kCall && expression.operands.empty()) return expression.text;
  std::vector<std::string> operands;
  for (const Expression& operand : expression.operands) {
    poll_interrupt();
    operands.push_back(canonical_text(operand));
  }
  const bool has_target = expression.kind == kCast && expression.type.is_known();
  return fmt::format("{}({})", has_target ? name_of(expression.type) : expression.text,
                     join(operands, ", "));
}

ParsedText parse_projection(std::string_view text) {
  return parse_with(replace_all(text, R"(\*)", "*"), &Parser::read_projection);
}

ParsedText parse_filter(std::string_view text) {
  return parse_with(std::string(text), &Parser::read_filter);
}

}  // namespace route_router::expression

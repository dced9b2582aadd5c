#include "tables/inventory/column_default.h"

#include <algorithm>
#include <vector>

#include "base/sqltext/quoting.h"
#include "base/sqltext/tokenizer.h"
#include "base/text.h"

namespace route_router::inventory {
namespace {

bool is_plain_name(std::string_view name) {
  return !name.empty() &&
         std::ranges::all_of(name, [](char c) { return c == '_' || is_ascii_alnum(c); });
}

bool is_numeral(std::string_view text) {
  return std::ranges::any_of(text, is_digit) &&
         text.find_first_not_of("0123456789.+-eE") == std::string_view::npos;
}

bool is_mysql_number(std::string_view type) {
  const Phrases kTypes = {"tinyint", "smallint", "mediumint", "int", "bigint",
                          "decimal", "float",    "double",    "year"};
  return std::ranges::count(kTypes, type.substr(0, type.find_first_of("( "))) > 0;
}

// PostgreSQL's nextval('s'), or MariaDB's NEXTVAL(s) or NEXT VALUE FOR s. Empty if there is none.
std::string sequence_in(Cursor expression, const Session& names) {
  while (!expression.done()) {
    if (expression.accept("NEXT VALUE FOR")) return names.new_name(expression).id();
    // pg_dump may put the function's name in quotes.
    const sqltext::Token& token = expression.take();
    if (!token.is_name() || !equal_ignoring_case(token.text, "nextval") || !expression.at("(")) {
      continue;
    }
    while (expression.accept("(")) continue;
    if (!expression.is_postgres()) return names.new_name(expression).id();
    const sqltext::Token& literal = expression.peek();
    return literal.kind == sqltext::Token::Kind::kString ? sequence_id(literal.text, names) : "";
  }
  return {};
}

std::string spell_token(const sqltext::Token& token, bool is_postgres) {
  if (token.kind == sqltext::Token::Kind::kString) {
    const std::string text = is_postgres ? token.text : replace_all(token.text, "\\", "\\\\");
    return fmt::format("'{}'", replace_all(text, "'", "''"));
  }
  if (token.kind != sqltext::Token::Kind::kQuotedName) return ascii_lower(token.text);
  if (is_plain_name(token.text) && token.text == ascii_lower(token.text)) return token.text;
  return sqltext::quote_name(token.text,
                             is_postgres ? sqltext::Syntax::kPostgres : sqltext::Syntax::kMySql);
}

std::string spell_expression(Cursor expression) {
  if (Cursor rest = expression; rest.at("(")) {
    const Cursor inside = rest.group();
    if (rest.done()) expression = inside;
  }
  std::string text;
  while (!expression.done()) {
    const sqltext::Token* token = &expression.take();
    while (token->is_name() && expression.accept(".")) {
      token = &expression.take();
    }
    text += spell_token(*token, expression.is_postgres());
    if (!expression.done() && expression.peek().begin > token->end) text += ' ';
  }
  return text;
}

// MariaDB lists SQL. MySQL lists a literal without its quotes, and marks expressions in `extra`,
// but before 8.0 not CURRENT_TIMESTAMP.
std::string mysql_default_as_sql(const schema::Column& column, std::string_view listed,
                                 std::string_view extra) {
  if (contains(extra, "DEFAULT_GENERATED")) return replace_all(listed, "\\'", "'");
  const std::string_view opening = listed.substr(0, listed.find_first_of("('"));
  const bool is_sql =
      listed == "NULL" || listed == "CURRENT_TIMESTAMP" || is_mysql_number(column.type) ||
      (listed.ends_with(')') && (opening.empty() || is_plain_name(opening))) ||
      (listed.ends_with('\'') && (opening.empty() || opening == "b" || opening == "x"));
  if (is_sql) return std::string(listed);
  return spell_token({sqltext::Token::Kind::kString, std::string(listed)}, false);
}

}  // namespace

void set_default(schema::Column& column, Cursor expression, const Session& names) {
  column.sequence = sequence_in(expression, names);
  std::string text = column.sequence.empty() ? spell_expression(expression) : kSequenceDefault;
  // MySQL's dumps put a number in quotes.
  if (!expression.is_postgres() && is_mysql_number(column.type) && text.starts_with('\'') &&
      is_numeral(text.substr(1, text.size() - 2))) {
    text = text.substr(1, text.size() - 2);
  }
  const bool is_null = text == "null" || text.starts_with("null::");
  const bool is_binary = valid_utf8_prefix(text) < text.size();
  column.default_value = is_null || is_binary ? "" : std::move(text);
}

void set_listed_default(schema::Column& column, std::string_view listed, std::string_view extra,
                        const Session& names) {
  if (listed.empty()) return;
  const bool is_mysql = names.tables.dialect() == schema::Dialect::kMySql;
  const sqltext::Syntax syntax = is_mysql ? sqltext::Syntax::kMySql : sqltext::Syntax::kPostgres;
  std::vector<sqltext::Token> tokens = sqltext::tokenize(
      is_mysql ? mysql_default_as_sql(column, listed, extra) : std::string(listed), syntax);
  tokens.pop_back();
  try {
    set_default(column, {tokens, syntax, 0}, names);
  } catch (const NotUnderstood&) {
    column.default_value.clear();
  }
}

std::string sequence_id(std::string_view name, const Session& names) {
  const auto tokens = sqltext::tokenize(name, sqltext::Syntax::kPostgres);
  Cursor cursor(tokens, sqltext::Syntax::kPostgres, 0);
  return names.new_name(cursor).id();
}

}  // namespace route_router::inventory

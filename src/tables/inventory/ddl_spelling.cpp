#include "tables/inventory/ddl_spelling.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/sqltext/quoting.h"
#include "base/sqltext/tokenizer.h"
#include "base/text.h"
#include "tables/inventory/file_errors.h"

namespace route_router::inventory {
namespace {

struct TypeAlias {
  std::string_view written;  // a phrase; of two that start alike, the longer comes first
  std::string_view name;
};

constexpr TypeAlias kMySqlAliases[] = {
    {"integer", "int"},
    {"int1", "tinyint"},
    {"int2", "smallint"},
    {"int3", "mediumint"},
    {"middleint", "mediumint"},
    {"int4", "int"},
    {"int8", "bigint"},
    {"bool", "tinyint(1)"},
    {"boolean", "tinyint(1)"},
    {"dec", "decimal"},
    {"numeric", "decimal"},
    {"fixed", "decimal"},
    {"double precision", "double"},
    {"real", "double"},
    {"float4", "float"},
    {"float8", "double"},
    {"character varying", "varchar"},
    {"char varying", "varchar"},
    {"nchar varying", "varchar"},
    {"nchar varchar", "varchar"},
    {"nvarchar", "varchar"},
    {"character", "char"},
    {"nchar", "char"},
    {"long varbinary", "mediumblob"},
    {"long varchar", "mediumtext"},
    {"long", "mediumtext"},
    {"serial", "bigint unsigned"},
};

constexpr TypeAlias kPostgresAliases[] = {
    {"int", "integer"},
    {"int4", "integer"},
    {"int2", "smallint"},
    {"int8", "bigint"},
    {"serial", "integer"},
    {"serial4", "integer"},
    {"smallserial", "smallint"},
    {"serial2", "smallint"},
    {"bigserial", "bigint"},
    {"serial8", "bigint"},
    {"bool", "boolean"},
    {"dec", "numeric"},
    {"decimal", "numeric"},
    {"float4", "real"},
    {"float8", "double precision"},
    {"double precision", "double precision"},
    {"character varying", "character varying"},
    {"char varying", "character varying"},
    {"nchar varying", "character varying"},
    {"varchar", "character varying"},
    {"char", "character"},
    {"nchar", "character"},
    {"bit varying", "bit varying"},
    {"varbit", "bit varying"},
};

// Empty if no alias comes next.
std::string take_alias(Cursor& cursor, std::span<const TypeAlias> aliases) {
  for (const TypeAlias& alias : aliases) {
    if (cursor.accept(alias.written)) return std::string(alias.name);
  }
  return {};
}

// A type's name and what follows it in brackets.
struct TypeAndArguments {
  std::string spelled() const {
    return arguments.empty() ? name : name + '(' + join(arguments, ",") + ')';
  }

  // The only argument, if that is a number; or else -1.
  std::int64_t size() const {
    if (arguments.size() != 1 || arguments[0].empty() || arguments[0].size() > 10) return -1;
    return std::ranges::all_of(arguments[0], is_digit) ? std::stoll(arguments[0]) : -1;
  }

  std::string name;
  std::vector<std::string> arguments = {};
};

// As MySQL prints a value of an ENUM or a SET.
std::string spell_value(std::string_view value) {
  std::string spelled = replace_all(replace_all(value, "\\", "\\\\"), "'", "''");
  spelled = replace_all(replace_all(spelled, "\n", "\\n"), "\r", "\\r");
  return fmt::format("'{}'", replace_all(spelled, {"\0", 1}, "\\0"));
}

std::vector<std::string> read_type_arguments(Cursor& cursor) {
  std::vector<std::string> arguments;
  if (!cursor.at("(")) return arguments;
  for (Cursor item : cursor.group().items()) {
    const int line = item.peek().line;
    std::string& argument = arguments.emplace_back(item.accept("-") ? "-" : "");
    const sqltext::Token& token = item.take();
    argument += token.kind == sqltext::Token::Kind::kString ? spell_value(token.text) : token.text;
    item.expect_end();
    check_utf8(argument, line);
  }
  return arguments;
}

// FLOAT(p) is single precision up to this many bits.
constexpr int kSingleBits = 24;

// BLOB(n) and TEXT(n) are the smallest type that holds n. A character is taken as utf8mb4's.
std::string smallest_blob_or_text(const TypeAndArguments& type) {
  const std::int64_t bytes = type.size() * (type.name == "text" ? 4 : 1);
  if (bytes == 0) return type.name;
  if (bytes < 1 << 8) return "tiny" + type.name;
  if (bytes < 1 << 16) return type.name;
  return (bytes < 1 << 24 ? "medium" : "long") + type.name;
}

TypeAndArguments with_mysql_defaults(TypeAndArguments type) {
  const std::string_view name = type.name;
  if (name == "decimal") {
    if (type.arguments.empty()) type.arguments = {"10"};
    if (type.arguments.size() == 1) type.arguments.emplace_back("0");
  } else if (name == "char" || name == "binary" || name == "bit") {
    if (type.arguments.empty()) type.arguments = {"1"};
  } else if (name == "datetime" || name == "timestamp" || name == "time") {
    if (type.size() == 0) type.arguments.clear();
  } else if (name == "float" && type.size() >= 0) {
    return {type.size() <= kSingleBits ? "float" : "double"};
  } else if ((name == "text" || name == "blob") && type.size() >= 0) {
    return {smallest_blob_or_text(type)};
  }
  return type;
}

WrittenType read_mysql_type(Cursor& cursor) {
  const bool is_serial = cursor.at("SERIAL");
  cursor.accept("NATIONAL");
  TypeAndArguments type = {take_alias(cursor, kMySqlAliases)};
  if (type.name.empty()) {
    if (cursor.peek().kind != sqltext::Token::Kind::kWord) cursor.fail();
    type.name = ascii_lower(cursor.name());
  }
  type.arguments = read_type_arguments(cursor);
  // Characters of the set "binary" are bytes.
  if (cursor.accept_any({"CHARACTER SET binary", "CHARSET binary", "BYTE"})) {
    type.name = replace_all(replace_all(type.name, "char", "binary"), "text", "blob");
  }
  std::string sign;
  while (cursor.at_any({"SIGNED", "UNSIGNED", "ZEROFILL"})) {
    if (cursor.at("ZEROFILL")) sign = " unsigned zerofill";
    if (cursor.at("UNSIGNED") && sign.empty()) sign = " unsigned";
    cursor.take();
  }
  return {with_mysql_defaults(std::move(type)).spelled() + sign, is_serial};
}

// Takes the words that follow the name and its brackets.
std::string spell_postgres(TypeAndArguments type, Cursor& cursor) {
  std::string& name = type.name;
  if (name == "time" || name == "timestamp" || name == "timetz" || name == "timestamptz") {
    const bool has_zone = name.ends_with("tz") || cursor.accept("WITH TIME ZONE");
    cursor.accept("WITHOUT TIME ZONE");
    if (name.ends_with("tz")) name.resize(name.size() - 2);
    return type.spelled() + (has_zone ? " with time zone" : " without time zone");
  }
  if (name == "interval" && type.arguments.empty()) {
    while (cursor.at_any({"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "TO"})) {
      name += " " + cursor.name();
    }
    type.arguments = read_type_arguments(cursor);
  }
  if (name == "float") {
    return type.size() >= 0 && type.size() <= kSingleBits ? "real" : "double precision";
  }
  if (name == "numeric" && type.arguments.size() == 1) type.arguments.emplace_back("0");
  if ((name == "character" || name == "bit") && type.arguments.empty()) type.arguments = {"1"};
  if (name == "bpchar" && !type.arguments.empty()) name = "character";
  return type.spelled();
}

WrittenType read_postgres_type(Cursor& cursor) {
  WrittenType written;
  cursor.accept_any({"pg_catalog .", "NATIONAL"});
  written.is_serial =
      cursor.at_any({"serial", "serial2", "serial4", "serial8", "smallserial", "bigserial"});
  TypeAndArguments type = {take_alias(cursor, kPostgresAliases)};
  if (type.name.empty()) {
    const std::vector<std::string> parts = cursor.dotted_name();
    type.name = parts.back();
    written.may_be_domain = true;
    if (parts.size() > 1) written.schema = parts[parts.size() - 2];
  }
  type.arguments = read_type_arguments(cursor);
  const bool is_user_defined = !written.schema.empty() && written.schema != "pg_catalog";
  if (is_user_defined) {
    written.spelling = type.spelled();
  } else if (type.name == "char") {
    written.spelling = "\"char\"";
  } else {
    // Some tools quote the internal names, as in "int4".
    const auto* alias = std::ranges::find(kPostgresAliases, type.name, &TypeAlias::written);
    if (alias != std::end(kPostgresAliases)) type.name = alias->name;
    written.spelling = spell_postgres(std::move(type), cursor);
  }
  if (cursor.at_any({"[", "ARRAY"})) {
    while (cursor.at_any({"[", "ARRAY"})) cursor.skip();
    written.spelling += "[]";
    written.may_be_domain = false;
  }
  return written;
}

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

WrittenType read_type(Cursor& cursor) {
  return cursor.is_postgres() ? read_postgres_type(cursor) : read_mysql_type(cursor);
}

void set_default(schema::Column& column, Cursor expression, const Session& names) {
  if (Cursor rest = expression; rest.accept("NULL") && rest.done()) {
    column.sequence.clear();
    column.default_value.clear();
    return;
  }
  column.sequence = sequence_in(expression, names);
  std::string text = column.sequence.empty() ? spell_expression(expression) : kSequenceDefault;
  // MySQL's dumps put a number in quotes.
  if (!expression.is_postgres() && text.starts_with('\'') && is_mysql_number(column.type) &&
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
  const sqltext::Syntax syntax = syntax_of(names.tables.dialect());
  const bool is_mysql = syntax == sqltext::Syntax::kMySql;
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

#include "tables/inventory/ddl_types.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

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
struct Sized {
  std::string spelled() const {
    return arguments.empty() ? name : fmt::format("{}({})", name, join(arguments, ","));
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
std::string smallest_that_holds(const Sized& type) {
  const std::int64_t bytes = type.size() * (type.name == "text" ? 4 : 1);
  if (bytes == 0) return type.name;
  if (bytes < 1 << 8) return "tiny" + type.name;
  if (bytes < 1 << 16) return type.name;
  return (bytes < 1 << 24 ? "medium" : "long") + type.name;
}

Sized with_mysql_defaults(Sized type) {
  const std::string& name = type.name;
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
    return {smallest_that_holds(type)};
  }
  return type;
}

WrittenType read_mysql_type(Cursor& cursor) {
  const bool is_serial = cursor.at("SERIAL");
  cursor.accept("NATIONAL");
  Sized type = {take_alias(cursor, kMySqlAliases)};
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
std::string spell_postgres(Sized type, Cursor& cursor) {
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
  Sized type = {take_alias(cursor, kPostgresAliases)};
  if (type.name.empty()) {
    const std::vector<std::string> parts = cursor.dotted_name();
    type.name = parts.back();
    written.may_be_domain = true;
    if (parts.size() > 1) written.schema = parts[parts.size() - 2];
  }
  type.arguments = read_type_arguments(cursor);
  const bool is_users = !written.schema.empty() && written.schema != "pg_catalog";
  if (is_users) {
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

}  // namespace

WrittenType read_type(Cursor& cursor) {
  return cursor.is_postgres() ? read_postgres_type(cursor) : read_mysql_type(cursor);
}

}  // namespace route_router::inventory

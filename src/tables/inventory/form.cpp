#include "tables/inventory/form.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/error.h"
#include "base/sqltext/tokenizer.h"
#include "base/text.h"
#include "tables/inventory/ddl_cursor.h"
#include "tables/inventory/dump_frame.h"
#include "tables/inventory/dump_script.h"

namespace route_router::inventory {
namespace {

using sqltext::Syntax;

constexpr std::uint64_t kNowhere = UINT64_MAX;

const Phrases kMySqlPhrases = {"ENGINE =",         "DELIMITER",     "ON UPDATE CURRENT_TIMESTAMP",
                               "UNIQUE KEY",       "MODIFY COLUMN", "RENAME TABLE",
                               "DROP PRIMARY KEY", "CHARSET ="};
const Phrases kPostgresPhrases = {
    "::",          "pg_catalog .",     "search_path",          "\\ connect",
    "\\ c",        "OWNER TO",         "PARTITION OF",         "CREATE DOMAIN",
    "CREATE TYPE", "CREATE EXTENSION", "CREATE FOREIGN TABLE", "AS IDENTITY",
    "TIME ZONE",   "ALTER TABLE ONLY", "COMMENT ON",           ") INHERITS",
    "FROM stdin",  "INCLUDING ALL",    "CREATE MATERIALIZED",  "CREATE UNLOGGED",
    "[ ]",         "SET NOT NULL"};
// Types, which count only after a name, as a column may be called so too.
const Phrases kMySqlTypes = {"AUTO_INCREMENT", "UNSIGNED", "TINYINT", "MEDIUMINT", "DATETIME",
                             "MEDIUMTEXT",     "LONGTEXT", "BLOB",    "LONGBLOB",  "VARBINARY",
                             "ENUM (",         "INT (",    "BIGINT ("};
const Phrases kPostgresTypes = {"BIGSERIAL", "SMALLSERIAL", "TIMESTAMPTZ", "JSONB", "BYTEA"};
// Both dialects take these, but people write them for PostgreSQL.
const Phrases kLikelyPostgres = {"public .", "SERIAL",          "UUID", "CHARACTER VARYING", "INT4",
                                 "INT8",     "DOUBLE PRECISION"};

struct Signs {
  bool is_script = false;
  std::uint64_t first_sure = kNowhere;  // the offset of the first sure sign of the dialect
  bool has_likely = false;
};

bool starts_script(Cursor cursor) {
  if (cursor.accept_any({"INSERT INTO", "ALTER TABLE"})) return true;
  if (!cursor.accept_any({"CREATE", "DROP"})) return false;
  read_modifiers(cursor);
  return cursor.accept_any({"TABLE", "FOREIGN TABLE", "VIEW", "DATABASE", "SCHEMA", "DOMAIN",
                            "TYPE", "SEQUENCE", "EXTENSION", "FUNCTION", "PROCEDURE", "TRIGGER"});
}

bool is_sure_sign(const Cursor& cursor, const sqltext::Token& before, bool starts_line) {
  const sqltext::Token& token = cursor.peek();
  const bool may_be_type = before.is_name() && !before.is("TABLE") && !before.is("COLUMN");
  if (cursor.is_postgres()) {
    return token.quote == '$' || cursor.at_any(kPostgresPhrases) ||
           (may_be_type && cursor.at_any(kPostgresTypes));
  }
  return token.quote == '`' || (starts_line && cursor.at_any({"USE", "SET @"})) ||
         (cursor.at("COMMENT") && cursor.peek(1).quote == '\'') || cursor.at_any(kMySqlPhrases) ||
         (may_be_type && cursor.at_any(kMySqlTypes));
}

// Each dialect's signs are sought under its own rules of quoting.
Signs signs_of(std::string_view head, Syntax syntax) {
  constexpr std::size_t kLookAhead = 24;
  const std::vector<sqltext::Token> tokens = sqltext::tokenize(head, syntax);
  Signs signs;
  bool has_start = false;
  bool is_sql_line = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Cursor cursor({&tokens[i], std::min(kLookAhead, tokens.size() - i)}, syntax, 0);
    const sqltext::Token& before = i > 0 ? tokens[i - 1] : tokens.back();
    const bool is_first = i == 0 || before.line != tokens[i].line;
    // A semicolon may also be part of a cell in an export.
    if (is_first) is_sql_line = cursor.at_any({"SET", "USE", "BEGIN", "START", "CREATE", "DROP"});
    const bool starts_line =
        is_first || (is_sql_line && before.kind == sqltext::Token::Kind::kDelimiter);
    // A list may have a title such as "Create table list", but no bracket or semicolon follows.
    has_start = has_start || (starts_line && starts_script(cursor));
    signs.is_script |= has_start && (cursor.at("(") || cursor.at_any({"LIKE", "AS"}) ||
                                     tokens[i].kind == sqltext::Token::Kind::kDelimiter);
    if (signs.first_sure == kNowhere && is_sure_sign(cursor, before, starts_line)) {
      signs.first_sure = tokens[i].begin;
    }
    if (signs.is_script && signs.first_sure != kNowhere) break;
    signs.has_likely =
        signs.has_likely ||
        (syntax == Syntax::kPostgres && before.is_name() &&
         (cursor.at_any(kLikelyPostgres) || (before.is("TABLE") && tokens[i].quote == '"')));
  }
  return signs;
}

// The dialect of a dump program, by its title or by a comment that only MySQL runs.
std::optional<Syntax> syntax_of_dump(std::string_view head) {
  constexpr int kHeaderLines = 20;
  sqltext::Input input(head);
  while (!input.at_end() && input.line() <= kHeaderLines) {
    const std::string line = replace_all(input.take_line(200), "\uFEFF", "");
    if (line.starts_with("-- phpMyAdmin") || line.starts_with("/*!") || line.starts_with("/*M!"))
      return Syntax::kMySql;
    if (line.starts_with("--") && is_dump_title(line.substr(2))) {
      return contains(line, "PostgreSQL") ? Syntax::kPostgres : Syntax::kMySql;
    }
  }
  return std::nullopt;
}

}  // namespace

void refuse_archive(std::string_view head) {
  if (head.starts_with("PGDMP") || head.starts_with({"toc.dat\0", 8})) {
    throw Error(ErrorKind::kInvalidValue, "the file is an archive of pg_dump, not SQL",
                "Make SQL of it with pg_restore --schema-only --file=-.");
  }
  for (std::string_view magic : {"\x1F\x8B", "\x28\xB5\x2F\xFD", "\xFD\x37zXZ", "PK\x03\x04"}) {
    if (!head.starts_with(magic)) continue;
    throw Error(ErrorKind::kInvalidValue, "line 1 is not UTF-8 text: the file is compressed",
                "Unpack it, as with gzip -dc, or save a spreadsheet as \"CSV UTF-8\".");
  }
}

bool is_json_remark(std::string_view line) {
  return line.starts_with('#') || line.starts_with("//") || line.starts_with("```");
}

bool is_json(std::string_view head) {
  if (head.starts_with("\uFEFF")) head.remove_prefix(3);
  head = trim(head);
  while (is_json_remark(head)) head = trim(head.substr(std::min(head.find('\n'), head.size())));
  if (head.starts_with('[')) head = trim(head.substr(1));
  return head.starts_with('{') && (trim(head.substr(1)).starts_with('"') || head.starts_with("{}"));
}

std::optional<Syntax> script_syntax(std::string_view head) {
  if (const std::optional<Syntax> syntax = syntax_of_dump(head)) return syntax;
  // Most lists are told without being taken apart.
  const std::string lower = ascii_lower(head);
  if (std::ranges::none_of(Phrases{"create", "drop", "alter", "insert"},
                           [&](std::string_view word) { return contains(lower, word); })) {
    return std::nullopt;
  }
  const Signs mysql = signs_of(head, Syntax::kMySql);
  const Signs postgres =
      signs_of(head.substr(0, mysql.is_script ? mysql.first_sure : kNowhere), Syntax::kPostgres);
  if (!mysql.is_script && !postgres.is_script) return std::nullopt;
  const bool is_postgres = postgres.first_sure < mysql.first_sure ||
                           (mysql.first_sure == kNowhere && postgres.has_likely);
  return is_postgres ? Syntax::kPostgres : Syntax::kMySql;
}

}  // namespace route_router::inventory

// Recognizes a SQL script, and splits it into statements as the mysql client or psql would.
//
// Rows and the bodies of routines are passed over without being kept, so they may hold any bytes
// and take no memory.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "base/sqltext/tokenizer.h"
#include "tables/inventory/column_lines.h"
#include "tables/inventory/ddl_cursor.h"

namespace route_router::inventory {

// The dialect, if it is a SQL script. The first word or mark that only one dialect has decides;
// without any, it is MySQL.
std::optional<sqltext::Syntax> script_syntax(std::string_view head);

// The title that pg_dumpall writes.
inline constexpr std::string_view kClusterTitle = "PostgreSQL database cluster dump";

// Whether the text of a comment is the title that a dump program writes.
bool is_dump_title(std::string_view comment);

struct Statement {
  Cursor cursor() const { return {tokens, syntax, line}; }

  sqltext::Syntax syntax = sqltext::Syntax::kMySql;
  int line = 0;
  std::uint64_t begin = 0;  // offsets into the input
  std::uint64_t end = 0;
  // Only the first few for an INSERT, for a routine, and past kMaxEntryBytes. A command of psql is
  // one word, such as \connect, and its arguments.
  std::vector<sqltext::Token> tokens = {};
  // Of a CREATE TABLE, those that were read already. In `tokens`, its first element is then empty.
  std::vector<const schema::Column*> first_columns = {};
  bool is_whole = true;       // `tokens` has them all
  bool is_terminated = true;  // false if the file ends in place of the delimiter
  bool is_routine = false;    // it creates a function, a procedure, a trigger, an event or a rule
  // The line of a CREATE TABLE or its like that is not the statement's start, or 0.
  int inner_definition_line = 0;
  bool has_quoted_definition = false;  // one of its strings holds such words
};

class Script {
 public:
  using CommentHandler = std::function<void(const sqltext::Token&)>;

  Script(sqltext::Input& input, sqltext::Syntax syntax, CommentHandler on_comment);

  // False at the end. Throws Error if the file ends in a string, a bracket or the rows of a COPY.
  bool next(Statement& statement);

  sqltext::Tokenizer::Settings& settings() { return tokenizer_.settings; }

 private:
  void advance(sqltext::Token& token);
  bool skip_client_line();
  bool read_client_command(Statement& statement);
  void read_psql_command(Statement& statement);
  void read_sql(Statement& statement);
  void skip_copied_rows(const Statement& statement);

  sqltext::Input& input_;
  sqltext::Syntax syntax_;
  sqltext::Tokenizer tokenizer_;
  CommentHandler on_comment_;
  sqltext::Token token_;
  ColumnLines column_lines_;
};

}  // namespace route_router::inventory

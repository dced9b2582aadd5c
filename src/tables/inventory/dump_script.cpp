#include "tables/inventory/dump_script.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/text.h"
#include "tables/inventory/file_errors.h"

namespace route_router::inventory {
namespace {

using sqltext::Syntax;
using TokenKind = sqltext::Token::Kind;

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

// What the start of a file shows when it is tokenized as one dialect.
struct DialectSigns {
  bool is_script = false;
  std::uint64_t first_sure = kNowhere;  // the offset of the first sure sign of the dialect
  bool has_likely = false;              // a sign that is likely but not sure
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
DialectSigns signs_of(std::string_view head, Syntax syntax) {
  constexpr std::size_t kLookAhead = 24;
  const std::vector<sqltext::Token> tokens = sqltext::tokenize(head, syntax);
  DialectSigns signs;
  bool has_start = false;
  bool is_sql_line = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Cursor cursor({&tokens[i], std::min(kLookAhead, tokens.size() - i)}, syntax, 0);
    const sqltext::Token& before = i > 0 ? tokens[i - 1] : tokens.back();
    const bool is_first = i == 0 || before.line != tokens[i].line;
    // A semicolon may also be part of a cell in an export.
    if (is_first) is_sql_line = cursor.at_any({"SET", "USE", "BEGIN", "START", "CREATE", "DROP"});
    const bool starts_line = is_first || (is_sql_line && before.kind == TokenKind::kDelimiter);
    // A list may have a title such as "Create table list", but no bracket or semicolon follows.
    has_start = has_start || (starts_line && starts_script(cursor));
    signs.is_script |= has_start && (cursor.at("(") || cursor.at_any({"LIKE", "AS"}) ||
                                     tokens[i].kind == TokenKind::kDelimiter);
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
    if (line.starts_with("-- phpMyAdmin") || line.starts_with("/*!") || line.starts_with("/*M!")) {
      return Syntax::kMySql;
    }
    if (line.starts_with("--") && is_dump_title(line.substr(2))) {
      return contains(line, "PostgreSQL") ? Syntax::kPostgres : Syntax::kMySql;
    }
  }
  return std::nullopt;
}

// Enough to tell what a statement is, even after DEFINER=`user`@`host` and its like.
constexpr std::size_t kOpeningTokens = 24;
constexpr std::size_t kLongestCommand = 4096;

bool opens_definition(const sqltext::Token& verb, const sqltext::Token& object) {
  return object.is("TABLE") && (verb.is("CREATE") || verb.is("ALTER") || verb.is("DROP") ||
                                verb.is("RENAME") || verb.is("UNLOGGED") || verb.is("REPLACE"));
}

bool holds_definition(std::string_view text, sqltext::Syntax syntax) {
  if (!contains(ascii_lower(text), "table")) return false;
  // The text may be code with strings of its own, which count too.
  const auto tokens = sqltext::tokenize(replace_all(replace_all(text, "'", " "), "$", " "), syntax);
  return std::ranges::adjacent_find(tokens, opens_definition) != tokens.end();
}

bool creates_routine(Cursor cursor) {
  if (!cursor.accept_any({"CREATE", "ALTER"})) return false;
  read_modifiers(cursor);
  return cursor.at_any({"FUNCTION", "PROCEDURE", "TRIGGER", "EVENT", "RULE", "PACKAGE"});
}

// Whether all of it is CREATE TABLE, a name in MySQL's quotes and the bracket after that.
bool opens_mysql_columns(Cursor cursor) {
  if (cursor.is_postgres() || !cursor.accept_any({"CREATE TABLE IF NOT EXISTS", "CREATE TABLE"})) {
    return false;
  }
  const std::size_t name = cursor.peek(1).is(".") ? 2 : 0;
  return cursor.peek(name).quote == '`' && cursor.peek(name + 1).is("(") &&
         cursor.peek(name + 2).kind == TokenKind::kEnd;
}

// Counts the brackets that are open, and in a routine the blocks. A semicolon inside them does not
// end the routine, though the mysql client would want a DELIMITER for that.
class Nesting {
 public:
  explicit Nesting(sqltext::Syntax syntax) : is_postgres_(syntax == sqltext::Syntax::kPostgres) {}

  bool in_brackets() const { return brackets_ > 0; }
  bool is_open() const { return blocks_ > 0 || (is_postgres_ && in_brackets()); }

  void see_symbol(char symbol) { brackets_ += symbol == '(' ? 1 : symbol == ')' ? -1 : 0; }

  // In MySQL a column may be called begin or end, but only a statement can follow a semicolon.
  void see_in_routine(const sqltext::Token& before, const sqltext::Token& token) {
    const bool closed_block = std::exchange(just_closed_, false);
    if (in_brackets() || before.is(".") || before.is("@")) return;
    const bool opens = is_postgres_ ? before.is("BEGIN") && token.is("ATOMIC") : token.is("BEGIN");
    // END IF and its like close no block, so the END before is taken back.
    const bool was_other_end =
        closed_block && (token.is("IF") || token.is("CASE") || token.is("LOOP") ||
                         token.is("WHILE") || token.is("FOR"));
    if (opens || was_other_end) {
      ++blocks_;
    } else if (token.is("END") && (before.kind == TokenKind::kDelimiter || before.is("BEGIN") ||
                                   before.is("ATOMIC"))) {
      --blocks_;
      just_closed_ = true;
    }
  }

 private:
  bool is_postgres_;
  long brackets_ = 0;
  long blocks_ = 0;
  bool just_closed_ = false;
};

}  // namespace

bool is_dump_title(std::string_view comment) {
  comment = trim(comment);
  return comment.starts_with("MySQL dump ") || comment.starts_with("MariaDB dump ") ||
         comment == "PostgreSQL database dump" || comment == kClusterTitle;
}

std::optional<Syntax> script_syntax(std::string_view head) {
  if (const std::optional<Syntax> syntax = syntax_of_dump(head)) return syntax;
  // Most table lists have none of these words, and need not be tokenized.
  const std::string lower = ascii_lower(head);
  if (std::ranges::none_of(Phrases{"create", "drop", "alter", "insert"},
                           [&](std::string_view word) { return contains(lower, word); })) {
    return std::nullopt;
  }
  const DialectSigns mysql = signs_of(head, Syntax::kMySql);
  const DialectSigns postgres =
      signs_of(head.substr(0, mysql.is_script ? mysql.first_sure : kNowhere), Syntax::kPostgres);
  if (!mysql.is_script && !postgres.is_script) return std::nullopt;
  const bool is_postgres = postgres.first_sure < mysql.first_sure ||
                           (mysql.first_sure == kNowhere && postgres.has_likely);
  return is_postgres ? Syntax::kPostgres : Syntax::kMySql;
}

Script::Script(sqltext::Input& input, sqltext::Syntax syntax, CommentHandler on_comment)
    : input_(input),
      syntax_(syntax),
      tokenizer_(input, syntax),
      on_comment_(std::move(on_comment)) {}

bool Script::next(Statement& statement) {
  do {
    advance(token_);
  } while (token_.kind == TokenKind::kDelimiter || skip_client_line());
  if (token_.kind == TokenKind::kEnd) return false;
  statement.tokens.clear();
  statement = {.syntax = syntax_,
               .line = token_.line,
               .begin = token_.begin,
               .end = token_.end,
               .tokens = std::move(statement.tokens)};
  if (!read_client_command(statement)) read_sql(statement);
  if (syntax_ == sqltext::Syntax::kPostgres) skip_copied_rows(statement);
  return true;
}

void Script::advance(sqltext::Token& token) {
  for (tokenizer_.next(token); token.kind == TokenKind::kComment; tokenizer_.next(token)) {
    on_comment_(token);
  }
  if (token.kind == TokenKind::kUnclosed) {
    throw cut_short(token.line,
                    token.quote == 0 ? "a comment is never closed" : "a quote is never closed");
  }
}

// DELIMITER, and what a dump program printed to a standard error that went into the same file.
bool Script::skip_client_line() {
  if (token_.is(";")) return true;
  if (token_.is("DELIMITER")) {
    const std::string line = input_.take_line(kLongestCommand);
    const std::string_view delimiter = trim(line).substr(0, trim(line).find_first_of(" \t"));
    if (!delimiter.empty()) settings().delimiter = delimiter;
    return true;
  }
  if (constexpr std::string_view kRest = " password:";
      token_.is("Enter") && input_.starts_with(kRest)) {
    input_.skip(kRest.size());
    return true;
  }
  const bool is_message = token_.is("mariadb") ? input_.starts_with("-dump:")
                                               : (token_.is("mysqldump") || token_.is("pg_dump") ||
                                                  token_.is("Warning")) &&
                                                     input_.peek() == ':';
  if (!is_message) return false;
  const std::string message = ascii_lower(input_.take_line(kLongestCommand));
  if (contains(message, "error") || contains(message, "couldn't")) {
    throw cut_short(token_.line, "the dump program reports an error");
  }
  return true;
}

// The commands that need no delimiter.
bool Script::read_client_command(Statement& statement) {
  if (token_.is("\\")) {
    read_psql_command(statement);
  } else if (token_.is("SOURCE")) {
    statement.tokens.push_back(token_);
    input_.take_line(0);
  } else if (token_.is("USE")) {
    statement.tokens.push_back(token_);
    advance(token_);
    // The client takes a name such as shop-1 without quotes.
    while (token_.quote == 0 && token_.text.size() < kLongestCommand &&
           (input_.peek() == '-' || input_.peek() == '_' || is_ascii_alnum(input_.peek()))) {
      token_.text += input_.peek();
      input_.skip(1);
    }
    if (token_.kind == TokenKind::kNumber) token_.kind = TokenKind::kWord;
    statement.tokens.push_back(token_);
  } else {
    return false;
  }
  return true;
}

void Script::read_psql_command(Statement& statement) {
  const std::string line = input_.take_line(kLongestCommand);
  const std::size_t end = std::min(line.find_first_of(" \t"), line.size());
  statement.tokens = sqltext::tokenize(std::string_view(line).substr(end), syntax_);
  statement.tokens.pop_back();
  statement.tokens.insert(statement.tokens.begin(), {TokenKind::kWord, "\\" + line.substr(0, end)});
  for (sqltext::Token& token : statement.tokens) token.line = statement.line;
}

// Tokens are read in place. After those that are kept, `tokens` has only the last two.
void Script::read_sql(Statement& statement) {
  const bool is_rows = token_.is("INSERT") || token_.is("REPLACE");
  const bool has_own_delimiter = settings().delimiter != ";";
  const sqltext::Token none;
  std::vector<sqltext::Token>& tokens = statement.tokens;
  Nesting nesting(syntax_);
  std::size_t kept = 0;
  std::size_t kept_bytes = 0;
  tokens.push_back(token_);
  for (std::size_t count = 0;; advance(tokens.back())) {
    const sqltext::Token& token = tokens.back();
    const sqltext::Token& before = count > 0 ? tokens.end()[-2] : none;
    if (token.kind == TokenKind::kSymbol) nesting.see_symbol(token.text.front());
    // Once TABLE follows CREATE or ALTER, it is no routine.
    if (!is_rows && count < kOpeningTokens && !statement.is_routine &&
        (count < 2 || !tokens[1].is("TABLE"))) {
      statement.is_routine = creates_routine({{tokens.data(), kept}, syntax_, statement.line});
    }
    if (statement.is_routine && !has_own_delimiter) nesting.see_in_routine(before, token);
    const bool in_body = statement.is_routine && (has_own_delimiter || nesting.is_open());

    if (token.kind == TokenKind::kEnd) {
      if (nesting.in_brackets() || nesting.is_open()) {
        throw cut_short(statement.line, "the statement never ends");
      }
      statement.is_terminated = false;
      break;
    }
    statement.end = token.end;
    if (token.kind == TokenKind::kDelimiter ? has_own_delimiter || !in_body
                                            : token.is(";") && !in_body) {
      break;
    }
    // A command of the client, such as \gexec, sends what stands before it.
    if (token.is("\\") && ascii_lower(input_.peek()) == 'g') {
      if (!input_.take_line(kLongestCommand).starts_with("gexec")) break;
      tokens = {{TokenKind::kWord, "DO"}};
      return;
    }

    if (++count > 2 && statement.inner_definition_line == 0 && opens_definition(before, token) &&
        !before.is("UNLOGGED") && !before.is("REPLACE")) {
      statement.inner_definition_line = before.line;
    }
    if (!is_rows && token.kind == TokenKind::kString && !statement.has_quoted_definition) {
      statement.has_quoted_definition = holds_definition(token.text, syntax_);
    }
    kept_bytes += token.text.size() + 1;
    statement.is_whole = count <= kOpeningTokens ||
                         !(is_rows || statement.is_routine || kept_bytes > kMaxEntryBytes);
    if (statement.is_whole) kept = count;
    if (token.is("(") && !has_own_delimiter && settings().is_lead_byte == nullptr &&
        opens_mysql_columns(statement.cursor())) {
      statement.first_columns = column_lines_.take(input_);
    }
    if (tokens.size() < kept + 2) {
      tokens.emplace_back();
    } else {
      std::swap(tokens.end()[-2], tokens.back());
    }
  }
  tokens.resize(kept);
}

void Script::skip_copied_rows(const Statement& statement) {
  constexpr std::size_t kLongestEndMark = 15;  // with the blanks that an editor may leave around it
  const std::vector<sqltext::Token>& tokens = statement.tokens;
  const auto reads_stdin = [](const sqltext::Token& first, const sqltext::Token& second) {
    return first.is("FROM") && second.is("stdin");
  };
  if (!statement.cursor().at_any({"COPY", "\\copy"}) ||
      std::ranges::adjacent_find(tokens, reads_stdin) == tokens.end()) {
    return;
  }
  while (!input_.at_end()) {
    if (trim(input_.take_line(kLongestEndMark)) == "\\.") return;
  }
  throw cut_short(statement.line, "the rows of COPY never end");
}

}  // namespace route_router::inventory

#include "tables/inventory/script_runner.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "tables/inventory/ddl_statements.h"
#include "tables/inventory/file_errors.h"

namespace route_router::inventory {
namespace {

// How the statements start that change no table's definition.
const Phrases kHarmlessStatements = {
    "INSERT",         "REPLACE",   "UPDATE",     "DELETE",   "MERGE",     "TRUNCATE", "COPY",
    "LOAD",           "WITH",      "VALUES",     "LOCK",     "UNLOCK",    "BEGIN",    "START",
    "STOP",           "COMMIT",    "END",        "ROLLBACK", "SAVEPOINT", "RELEASE",  "COMMENT",
    "SECURITY LABEL", "ANALYZE",   "OPTIMIZE",   "REPAIR",   "CHECK",     "VACUUM",   "CLUSTER",
    "REINDEX",        "REFRESH",   "REASSIGN",   "FLUSH",    "RESET",     "CHANGE",   "PURGE",
    "INSTALL",        "UNINSTALL", "DEALLOCATE", "DISCARD",  "DESC",      "DESCRIBE", "NOTIFY",
    "CHECKPOINT",     "EXIT",      "QUIT"};
// These may hold the words CREATE TABLE without creating one.
const Phrases kStatementsAboutStatements = {"GRANT", "REVOKE", "SHOW", "ALTER PUBLICATION",
                                            "ALTER EXTENSION"};

// In these encodings the byte after a lead byte may look like a backslash or a backtick.
bool is_gbk_lead(unsigned char byte) { return byte >= 0x81 && byte <= 0xFE; }
bool is_shift_jis_lead(unsigned char byte) {
  return (byte >= 0x81 && byte <= 0x9F) || (byte >= 0xE0 && byte <= 0xFC);
}

}  // namespace

std::optional<UnreadStatement> ScriptRunner::carry_out(const Statement& statement) {
  session_.target_table.reset();
  try {
    run(statement);
    return std::nullopt;
  } catch (const NotUnderstood& failure) {
    if (!session_.target_table) return UnreadStatement{statement.line, failure.reason, {}};
    ScriptTables& tables = session_.tables;
    if (ScriptTable* table = tables.find(*session_.target_table)) {
      for (ScriptTable* each : tables.with_descendants(*table)) tables.forget_columns(*each);
    }
    return UnreadStatement{statement.line, failure.reason, session_.target_table->id()};
  }
}

void ScriptRunner::run(const Statement& statement) {
  Cursor cursor = statement.cursor();
  if (cursor.at_any(kStatementsAboutStatements)) return;
  if (statement.is_routine) return note_routine(statement);
  if (statement.inner_definition_line != 0) {
    throw NotUnderstood{fmt::format("another statement starts inside it, on line {}",
                                    statement.inner_definition_line)};
  }
  if (cursor.at_any(kHarmlessStatements)) return;
  if (cursor.at_any({"CREATE", "ALTER", "DROP", "RENAME"})) {
    if (!statement.is_whole) throw entry_too_large("statement", statement.line);
    run_definition(session_, statement);
  } else if (cursor.accept("USE")) {
    use(cursor.name());
  } else if (cursor.accept_any({"SET SESSION", "SET LOCAL", "SET"})) {
    has_prepared_definition_ |= statement.has_quoted_definition;
    follow_setting(cursor);
  } else if (cursor.at_any({"SELECT", "CALL", "DO", "PREPARE", "EXECUTE"})) {
    run_code(statement);
  } else if (cursor.accept_any({"\\connect", "\\c"})) {
    if (cursor.is_postgres()) connect(cursor);
  } else if (cursor.at_any({"SOURCE", "\\.", "\\i", "\\ir", "\\include", "\\include_relative"})) {
    throw NotUnderstood{"it reads another file"};
  } else if (!cursor.peek().text.starts_with('\\')) {
    cursor.fail();
  }
}

void ScriptRunner::use(std::string database) {
  session_.database = std::move(database);
  created_before_use_ = session_.tables.created();
}

// \connect shop, or \connect -reuse-previous=on "dbname='my shop'".
void ScriptRunner::connect(Cursor cursor) {
  if (cursor.accept("- reuse - previous =")) cursor.take();
  if (cursor.done() || cursor.at("-")) return;
  const sqltext::Token& token = cursor.take();
  std::string name = token.text;
  while (token.quote == 0 && cursor.at("-") && cursor.peek().begin == token.begin + name.size()) {
    name += cursor.take().text;
    name += cursor.take().text;
  }
  if (constexpr std::string_view kKey = "dbname='";
      name.starts_with(kKey) && name.size() > kKey.size()) {
    name = name.substr(kKey.size(), name.size() - kKey.size() - 1);
    name = replace_all(replace_all(name, "\\'", "'"), "\\\\", "\\");
  }
  check_utf8(name, token.line);
  use(name);
  session_.search_path = {"public"};
  session_.temporary_tables.clear();
}

// The settings that change how later text is read.
void ScriptRunner::follow_setting(Cursor cursor) {
  sqltext::Tokenizer::Settings& settings = script_.settings();
  if (cursor.accept_any({"search_path =", "search_path TO", "SCHEMA"})) {
    set_search_path(cursor);
  } else if (cursor.accept_any(
                 {"standard_conforming_strings =", "standard_conforming_strings TO"})) {
    settings.backslash_escapes = equal_ignoring_case(cursor.peek().text, "off");
  } else if (cursor.accept("NAMES")) {
    const std::string name = ascii_lower(cursor.peek().text);
    settings.is_lead_byte = nullptr;
    if (name == "gbk" || name == "gb18030" || name == "big5") settings.is_lead_byte = is_gbk_lead;
    if (name == "sjis" || name == "cp932") settings.is_lead_byte = is_shift_jis_lead;
  } else if (!cursor.is_postgres() && cursor.skip_to("sql_mode =")) {
    settings.backslash_escapes =
        !contains(ascii_upper(cursor.peek(2).text), "NO_BACKSLASH_ESCAPES");
  }
}

// "$user" is left out, as no schema of the user's own name is known to exist.
void ScriptRunner::set_search_path(const Cursor& list) {
  session_.search_path.clear();
  for (Cursor item : list.items()) {
    const sqltext::Token& token = item.peek();
    check_utf8(token.text, token.line);
    const std::string schema = item.at("DEFAULT")                            ? "public"
                               : token.kind == sqltext::Token::Kind::kString ? token.text
                                                                             : item.name();
    if (!schema.empty() && schema != "$user" && !schema.starts_with("pg_")) {
      session_.search_path.push_back(schema);
    }
  }
}

// Defining a routine changes no table, but calling it may.
void ScriptRunner::note_routine(const Statement& statement) {
  if (statement.inner_definition_line == 0 && !statement.has_quoted_definition) return;
  Cursor cursor = statement.cursor();
  cursor.take();
  read_modifiers(cursor);
  if (!cursor.accept_any({"FUNCTION", "PROCEDURE"})) return;
  cursor.accept("IF NOT EXISTS");
  defining_routines_.insert(ascii_lower(cursor.dotted_name().back()));
}

void ScriptRunner::run_code(const Statement& statement) {
  Cursor cursor = statement.cursor();
  if (cursor.at("PREPARE")) has_prepared_definition_ |= statement.has_quoted_definition;
  const auto is_defining_routine = [this](const sqltext::Token& token) {
    return token.is_name() && defining_routines_.contains(ascii_lower(token.text));
  };
  if ((cursor.at_any({"DO", "EXECUTE"}) && statement.has_quoted_definition) ||
      (cursor.at("EXECUTE") && std::exchange(has_prepared_definition_, false)) ||
      std::ranges::any_of(statement.tokens, is_defining_routine)) {
    throw NotUnderstood{"it runs code that creates, changes or drops tables"};
  }
  if (cursor.accept_any({"SELECT pg_catalog . set_config", "SELECT set_config"})) {
    const Cursor arguments = cursor.group();
    if (arguments.peek().text != "search_path") return;
    auto path = sqltext::tokenize(arguments.peek(2).text, statement.syntax);
    path.pop_back();
    set_search_path({path, statement.syntax, statement.line});
  } else if (cursor.is_postgres() && cursor.at("SELECT") && cursor.skip_to("INTO")) {
    throw NotUnderstood{"it takes a table's columns from a query"};
  }
}

}  // namespace route_router::inventory

#include "tables/inventory/dump_reader.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "tables/inventory/ddl_session.h"
#include "tables/inventory/ddl_statements.h"
#include "tables/inventory/dump_script.h"
#include "tables/inventory/file_errors.h"

namespace route_router::inventory {
namespace {

// The rest of the line after the label and a colon.
std::string_view labelled_value(std::string_view comment, std::string_view label) {
  const std::size_t at = comment.find(label);
  if (at == std::string_view::npos) return {};
  std::string_view rest = comment.substr(at + label.size());
  rest = trim(rest.substr(0, rest.find_first_of("\r\n")));
  return rest.starts_with(':') ? trim(rest.substr(1)) : std::string_view();
}

// What a dump program writes before and after the statements: the name of the database, and marks
// that come in pairs. A dump that has only the first of a pair was cut short.
class DumpEnvelope {
 public:
  // These throw Error where a dump is surely cut short.
  void see_comment(const sqltext::Token& comment);
  void see_statement(const Statement& statement);
  // Where it only may be, as when its last comment has been trimmed off, it is reported here.
  std::vector<UnreadStatement> finish();

  // The database that a MySQL dump's header has named since the last call.
  std::optional<std::string> take_database() { return std::exchange(database_, std::nullopt); }

 private:
  void open_dump(int line, bool surely_has_end);
  void check_ended();
  void see_in_phpmyadmin(const Cursor& statement, int line);
  void read_database(const sqltext::Token& comment);

  int dump_line_ = 0;            // where the dump that has not ended yet starts, or 0
  int cluster_line_ = 0;         // the same for the output of pg_dumpall, which holds several dumps
  bool surely_has_end_ = false;  // the dump program always writes closing lines
  bool is_navicat_ = false;
  bool is_phpmyadmin_ = false;
  bool is_mysqldump_ = false;  // it is known by its statements, as it may have no header
  std::optional<std::string> database_;
  std::vector<UnreadStatement> suspected_cuts_;
};

void DumpEnvelope::see_comment(const sqltext::Token& comment) {
  const std::string_view text = trim(comment.text);
  if (text.starts_with(kClusterTitle)) {
    cluster_line_ = text == kClusterTitle ? comment.line : 0;
  } else if (is_dump_title(text)) {
    open_dump(comment.line, false);
    is_phpmyadmin_ = false;
  } else if (text == "phpMyAdmin SQL Dump") {
    check_ended();
    is_phpmyadmin_ = true;
  } else if (text.starts_with("Dumped by pg_dump")) {
    surely_has_end_ = true;
  } else if (text.starts_with("Dump completed") || text == "PostgreSQL database dump complete") {
    dump_line_ = 0;
  } else {
    read_database(comment);
  }
}

void DumpEnvelope::read_database(const sqltext::Token& comment) {
  const std::string_view text = trim(comment.text);
  std::string_view name;
  if (text.starts_with("Navicat ")) {
    name = labelled_value(text, "Source Schema");
    // The releases that say "Schema" switch the checks of foreign keys on again at the end.
    is_navicat_ = !name.empty();
    if (name.empty()) name = labelled_value(text, "Source Database");
  } else if (text.starts_with("Host: ")) {
    name = labelled_value(text, "  Database");
  } else if (text.starts_with("Database: `") && text.ends_with('`')) {
    name = labelled_value(text, "Database");  // phpMyAdmin
    name = name.substr(1, name.size() - 2);
  }
  if (name.empty()) return;
  check_utf8(name, comment.line);
  database_ = name;
}

// Even without comments, mysqldump saves settings first and restores them last.
void DumpEnvelope::see_statement(const Statement& statement) {
  if (!statement.is_terminated && (dump_line_ != 0 || is_mysqldump_)) {
    throw cut_short(statement.line, "the statement never ends");
  }
  const Cursor cursor = statement.cursor();
  if (is_phpmyadmin_) return see_in_phpmyadmin(cursor, statement.line);
  if (!cursor.at("SET")) return;
  is_mysqldump_ |= cursor.at("SET @ saved_cs_client");
  if (cursor.at_any({"SET @ OLD_SQL_NOTES =", "SET @ OLD_NOTE_VERBOSITY ="})) {
    if (dump_line_ == 0 || surely_has_end_) open_dump(statement.line, true);
    surely_has_end_ = true;
  } else if (cursor.at_any({"SET SQL_NOTES =", "SET NOTE_VERBOSITY ="}) &&
             !cursor.peek(4).text.empty()) {
    dump_line_ = 0;
  } else if (is_navicat_ && cursor.at("SET FOREIGN_KEY_CHECKS =")) {
    if (cursor.peek(3).text == "0") {
      open_dump(statement.line, false);
    } else {
      dump_line_ = 0;
      is_navicat_ = false;
    }
  }
}

// phpMyAdmin adds keys and AUTO_INCREMENT last. Depending on its options, it encloses all in a
// transaction, in the saving and restoring of the character set, or in both.
void DumpEnvelope::see_in_phpmyadmin(const Cursor& statement, int line) {
  if (statement.at_any({"START TRANSACTION", "SET @ OLD_CHARACTER_SET_CLIENT ="})) {
    if (dump_line_ == 0) open_dump(line, true);
  } else if (statement.at_any(
                 {"COMMIT", "SET CHARACTER_SET_CLIENT = @ OLD_CHARACTER_SET_CLIENT"})) {
    dump_line_ = 0;
  }
}

void DumpEnvelope::open_dump(int line, bool surely_has_end) {
  check_ended();
  dump_line_ = line;
  surely_has_end_ = surely_has_end;
}

void DumpEnvelope::check_ended() {
  if (dump_line_ == 0) return;
  const std::string problem = "the dump that starts here lacks its closing lines";
  if (surely_has_end_) throw cut_short(dump_line_, problem);
  if (suspected_cuts_.empty()) {
    suspected_cuts_.push_back({dump_line_, problem + ", so it may be cut short", {}});
  }
  dump_line_ = 0;
}

std::vector<UnreadStatement> DumpEnvelope::finish() {
  check_ended();
  dump_line_ = cluster_line_;
  surely_has_end_ = true;
  check_ended();
  return std::move(suspected_cuts_);
}

constexpr std::size_t kMaxUnread = 10000;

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

class DumpReader {
 public:
  DumpReader(sqltext::Input& input, sqltext::Syntax syntax, std::string_view default_database)
      : script_(input, syntax,
                [this](const sqltext::Token& token) { envelope_.see_comment(token); }),
        session_(syntax == sqltext::Syntax::kMySql ? schema::Dialect::kMySql
                                                   : schema::Dialect::kPostgres),
        default_database_(default_database) {
    session_.database = default_database;
  }

  Inventory read() && {
    for (Statement statement; script_.next(statement);) {
      if (auto database = envelope_.take_database()) follow_header(*database, statement);
      envelope_.see_statement(statement);
      session_.target_table.reset();
      try {
        run(statement);
      } catch (const NotUnderstood& failure) {
        record(statement, failure.reason);
      }
    }
    for (const auto& [name, line] : session_.awaiting_drop) {
      add_unread(line, "no statement before it creates " + quote(name.id())).table_id = name.id();
    }
    for (UnreadStatement& cut : envelope_.finish()) unread_.push_back(std::move(cut));
    const bool lacks_database = session_.tables.dialect() == schema::Dialect::kMySql &&
                                !session_.tables.all_in("", "").empty();
    Inventory inventory = std::move(session_.tables).finish();
    inventory.unread = std::move(unread_);
    if (lacks_database) {
      inventory.caveats.emplace_back(
          "The dump does not name the database of some tables, so their ids have one part. Give it "
          "as the default database.");
    }
    return inventory;
  }

 private:
  void run(const Statement& statement) {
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
      run_definition(session_, cursor);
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

  UnreadStatement& add_unread(int line, const std::string& reason) {
    if (unread_.size() == kMaxUnread) {
      throw Error(ErrorKind::kLimit,
                  fmt::format("more than {} are not understood", amount(kMaxUnread, "statement")),
                  "Give a dump of MySQL, MariaDB or PostgreSQL.",
                  fmt::format("The first: {}.", describe(unread_.front())));
    }
    unread_.push_back({line, "the statement was not read, as " + reason, {}});
    return unread_.back();
  }

  void record(const Statement& statement, const std::string& reason) {
    UnreadStatement& unread = add_unread(statement.line, reason);
    if (!session_.target_table) return;
    unread.table_id = session_.target_table->id();
    if (ScriptTable* table = session_.tables.find(*session_.target_table)) {
      for (ScriptTable* each : session_.tables.with_descendants(*table)) {
        session_.tables.forget_columns(*each);
      }
    }
  }

  void use(std::string database) {
    session_.database = std::move(database);
    created_before_use_ = session_.tables.created();
  }

  // A header's database holds unless the user names another, with the default database or with a
  // USE before the header. One default cannot stand for the databases of several joined dumps.
  void follow_header(const std::string& database, const Statement& statement) {
    if (session_.tables.dialect() != schema::Dialect::kMySql) return;
    if (created_before_use_ == session_.tables.created()) return;
    if (!first_header_) first_header_ = database;
    if (default_database_.empty() || session_.database != default_database_) {
      session_.database = database;
    } else if (database != *first_header_) {
      throw Error(ErrorKind::kInvalidValue,
                  fmt::format("a dump of a second database, {}, starts before line {}",
                              quote(database), statement.line),
                  "Leave out the default database: each dump's header names its own.");
    }
  }

  // \connect shop, or \connect -reuse-previous=on "dbname='my shop'".
  void connect(Cursor cursor) {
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
  void follow_setting(Cursor cursor) {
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
  void set_search_path(const Cursor& list) {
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
  void note_routine(const Statement& statement) {
    if (statement.inner_definition_line == 0 && !statement.has_quoted_definition) return;
    Cursor cursor = statement.cursor();
    cursor.take();
    read_modifiers(cursor);
    if (!cursor.accept_any({"FUNCTION", "PROCEDURE"})) return;
    cursor.accept("IF NOT EXISTS");
    defining_routines_.insert(ascii_lower(cursor.dotted_name().back()));
  }

  void run_code(const Statement& statement) {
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

  DumpEnvelope envelope_;
  Script script_;
  Session session_;
  std::string default_database_;
  std::optional<std::string> first_header_;
  std::optional<std::size_t> created_before_use_;  // how many tables, at the last USE
  std::set<std::string> defining_routines_;
  bool has_prepared_definition_ = false;
  std::vector<UnreadStatement> unread_;
};

}  // namespace

Inventory read_dump(sqltext::Input& input, sqltext::Syntax syntax,
                    std::string_view default_database) {
  return DumpReader(input, syntax, default_database).read();
}

}  // namespace route_router::inventory

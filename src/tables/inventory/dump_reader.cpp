// Reads the tables that a SQL script leaves behind: a dump, or DDL written by hand.
//
// dump_script.h splits the script into statements, and ddl_statements.h carries them out in order
// on a model of the server, ddl_session.h. A statement that would change a table and is not
// understood goes into Inventory::unread, and that table is then a name without columns.
#include "base/text.h"
#include "tables/inventory/file_errors.h"
#include "tables/inventory/script_runner.h"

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
// that come in pairs. A dump that has only the first of a pair was cut short, and Error is thrown.
class DumpEnvelope {
 public:
  void see_comment(const sqltext::Token& comment) {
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

  // Even without comments, mysqldump saves settings first and restores them last.
  void see_statement(const Statement& statement) {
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

  // Where a dump only may be cut short, as when its last comment was trimmed off, that is reported.
  std::vector<UnreadStatement> finish() {
    check_ended();
    dump_line_ = cluster_line_;
    surely_has_end_ = true;
    check_ended();
    return std::move(suspected_cuts_);
  }

  // The database that a MySQL dump's header has named since the last call.
  std::optional<std::string> take_database() { return std::exchange(database_, std::nullopt); }

 private:
  void read_database(const sqltext::Token& comment) {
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

  // phpMyAdmin adds keys and AUTO_INCREMENT last. Depending on its options, it encloses all in a
  // transaction, in the saving and restoring of the character set, or in both.
  void see_in_phpmyadmin(const Cursor& statement, int line) {
    if (statement.at_any({"START TRANSACTION", "SET @ OLD_CHARACTER_SET_CLIENT ="})) {
      if (dump_line_ == 0) open_dump(line, true);
    } else if (statement.at_any(
                   {"COMMIT", "SET CHARACTER_SET_CLIENT = @ OLD_CHARACTER_SET_CLIENT"})) {
      dump_line_ = 0;
    }
  }

  void open_dump(int line, bool surely_has_end) {
    check_ended();
    dump_line_ = line;
    surely_has_end_ = surely_has_end;
  }

  void check_ended() {
    if (dump_line_ == 0) return;
    const std::string problem = "the dump that starts here lacks its closing lines";
    if (surely_has_end_) throw cut_short(dump_line_, problem);
    if (suspected_cuts_.empty()) {
      suspected_cuts_.push_back({dump_line_, problem + ", so it may be cut short", {}});
    }
    dump_line_ = 0;
  }

  int dump_line_ = 0;            // where the dump that has not ended yet starts, or 0
  int cluster_line_ = 0;         // the same for the output of pg_dumpall, which holds several dumps
  bool surely_has_end_ = false;  // the dump program always writes closing lines
  bool is_navicat_ = false;
  bool is_phpmyadmin_ = false;
  bool is_mysqldump_ = false;  // it is known by its statements, as it may have no header
  std::optional<std::string> database_;
  std::vector<UnreadStatement> suspected_cuts_;
};

void add_unread(std::vector<UnreadStatement>& unread, UnreadStatement statement) {
  constexpr std::size_t kMaxUnread = 10000;
  if (unread.size() == kMaxUnread) {
    throw Error(ErrorKind::kLimit,
                fmt::format("more than {} are not understood", amount(kMaxUnread, "statement")),
                "Give a dump of MySQL, MariaDB or PostgreSQL.",
                fmt::format("The first: {}.", describe(unread.front())));
  }
  statement.reason.insert(0, "the statement was not read, as ");
  unread.push_back(std::move(statement));
}

}  // namespace

Inventory read_dump(sqltext::Input& input, sqltext::Syntax syntax,
                    std::string_view default_database) {
  const bool is_mysql = syntax == sqltext::Syntax::kMySql;
  DumpEnvelope envelope;
  Script script(input, syntax, [&](const sqltext::Token& token) { envelope.see_comment(token); });
  Session session(is_mysql ? schema::Dialect::kMySql : schema::Dialect::kPostgres);
  session.database = default_database;
  ScriptRunner runner(script, session);
  std::optional<std::string> first_header;
  std::vector<UnreadStatement> unread;
  for (Statement statement; script.next(statement);) {
    // A header's database holds unless the user names another, with the default database or with a
    // USE before the header. One default cannot stand for the databases of several joined dumps.
    const std::optional<std::string> header = envelope.take_database();
    if (header && is_mysql && runner.created_before_use() != session.tables.created()) {
      if (!first_header) first_header = header;
      if (default_database.empty() || session.database != default_database) {
        session.database = *header;
      } else if (header != first_header) {
        throw Error(ErrorKind::kInvalidValue,
                    fmt::format("a dump of a second database, {}, starts before line {}",
                                quote(*header), statement.line),
                    "Leave out the default database: each dump's header names its own.");
      }
    }
    envelope.see_statement(statement);
    if (auto failure = runner.carry_out(statement)) add_unread(unread, std::move(*failure));
  }
  for (const auto& [name, line] : session.awaiting_drop) {
    add_unread(unread, {line, "no statement before it creates " + quote(name.id()), name.id()});
  }
  for (UnreadStatement& cut : envelope.finish()) unread.push_back(std::move(cut));
  const bool lacks_database = is_mysql && !session.tables.all_in("", "").empty();
  Inventory inventory = std::move(session.tables).finish();
  inventory.unread = std::move(unread);
  if (lacks_database) {
    inventory.caveats.emplace_back(
        "The dump does not name the database of some tables, so their ids have one part. Give it "
        "as the default database.");
  }
  return inventory;
}

}  // namespace route_router::inventory

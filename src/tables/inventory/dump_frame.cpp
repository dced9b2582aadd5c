#include "tables/inventory/dump_frame.h"

#include "base/text.h"
#include "tables/inventory/file_errors.h"

namespace route_router::inventory {
namespace {

constexpr std::string_view kClusterTitle = "PostgreSQL database cluster dump";

// The rest of the line after the label and a colon.
std::string_view labelled_value(std::string_view comment, std::string_view label) {
  const std::size_t at = comment.find(label);
  if (at == std::string_view::npos) return {};
  std::string_view rest = comment.substr(at + label.size());
  rest = trim(rest.substr(0, rest.find_first_of("\r\n")));
  return rest.starts_with(':') ? trim(rest.substr(1)) : std::string_view();
}

}  // namespace

bool is_dump_title(std::string_view comment) {
  comment = trim(comment);
  return comment.starts_with("MySQL dump ") || comment.starts_with("MariaDB dump ") ||
         comment == "PostgreSQL database dump" || comment == kClusterTitle;
}

void DumpFrame::see_comment(const sqltext::Token& comment) {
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

void DumpFrame::read_database(const sqltext::Token& comment) {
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
void DumpFrame::see_statement(const Statement& statement) {
  if (!statement.is_terminated && (dump_line_ != 0 || is_compact_)) {
    throw cut_short(statement.line, "the statement never ends");
  }
  const Cursor cursor = statement.cursor();
  if (is_phpmyadmin_) return see_in_phpmyadmin(cursor, statement.line);
  if (!cursor.at("SET")) return;
  is_compact_ |= cursor.at("SET @ saved_cs_client");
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

// It adds keys and AUTO_INCREMENT last. By its options, it encloses all in a transaction, in the
// saving and restoring of the character set, or in both.
void DumpFrame::see_in_phpmyadmin(const Cursor& statement, int line) {
  if (statement.at_any({"START TRANSACTION", "SET @ OLD_CHARACTER_SET_CLIENT ="})) {
    if (dump_line_ == 0) open_dump(line, true);
  } else if (statement.at_any(
                 {"COMMIT", "SET CHARACTER_SET_CLIENT = @ OLD_CHARACTER_SET_CLIENT"})) {
    dump_line_ = 0;
  }
}

void DumpFrame::open_dump(int line, bool surely_has_end) {
  check_ended();
  dump_line_ = line;
  surely_has_end_ = surely_has_end;
}

void DumpFrame::check_ended() {
  if (dump_line_ == 0) return;
  const std::string problem = "the dump that starts here lacks its closing lines";
  if (surely_has_end_) throw cut_short(dump_line_, problem);
  if (doubts_.empty()) doubts_.push_back({dump_line_, problem + ", so it may be cut short", {}});
  dump_line_ = 0;
}

std::vector<UnreadStatement> DumpFrame::finish() {
  check_ended();
  dump_line_ = cluster_line_;
  surely_has_end_ = true;
  check_ended();
  return std::move(doubts_);
}

}  // namespace route_router::inventory

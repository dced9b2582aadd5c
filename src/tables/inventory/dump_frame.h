// What a dump program writes before and after the statements: the name of the database, and marks
// that come in pairs. A dump that has only the first of a pair was cut short.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tables/inventory/dump_script.h"
#include "tables/inventory/inventory.h"

namespace route_router::inventory {

class DumpFrame {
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

  int dump_line_ = 0;  // where the dump that has not ended yet starts, or 0
  bool surely_has_end_ = false;
  bool is_navicat_ = false;
  bool is_phpmyadmin_ = false;
  bool is_compact_ = false;  // mysqldump wrote it, though it may have no header
  int cluster_line_ = 0;     // the same for pg_dumpall, which holds dumps
  std::optional<std::string> database_;
  std::vector<UnreadStatement> doubts_;
};

// Whether the text of a comment is the title that a dump program writes.
bool is_dump_title(std::string_view comment);

}  // namespace route_router::inventory

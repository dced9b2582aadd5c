// Carries out each statement of a script on a session: a dump's, or a migration file's. It follows
// the settings that change what later text means, and hands DDL to ddl_statements.h.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>

#include "tables/inventory/ddl_session.h"
#include "tables/inventory/dump_script.h"

namespace route_router::inventory {

class ScriptRunner {
 public:
  // Both are borrowed.
  ScriptRunner(Script& script, Session& session) : script_(script), session_(session) {}

  // Says why if the statement was not understood. The columns of its table are then not known.
  std::optional<UnreadStatement> carry_out(const Statement& statement);

  // How many tables had been created at the last USE.
  std::optional<std::size_t> created_before_use() const { return created_before_use_; }

 private:
  void run(const Statement& statement);
  void use(std::string database);
  void connect(Cursor cursor);
  void follow_setting(Cursor cursor);
  void set_search_path(const Cursor& list);
  void note_routine(const Statement& statement);
  void run_code(const Statement& statement);

  Script& script_;
  Session& session_;
  std::optional<std::size_t> created_before_use_;
  std::set<std::string> defining_routines_;
  bool has_prepared_definition_ = false;
};

// Runs a whole script on an empty server (dump_reader.cpp). Throws Error for a file that is cut
// short, a name that is not UTF-8, and past a limit.
Inventory read_dump(sqltext::Input& input, sqltext::Syntax syntax,
                    std::string_view default_database);

}  // namespace route_router::inventory

// Carries migration files out on top of an inventory, in memory, as dump_reader.h does a dump on
// an empty server. What a statement did to each table is kept, and so is each doubt about one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flink/pipeline/rule_set.h"
#include "tables/inventory/applied_change.h"
#include "tables/inventory/ddl_session.h"
#include "tables/inventory/dump_script.h"
#include "tables/inventory/existing_session.h"

namespace route_router::inventory {

class ChangeReader {
 public:
  // `before` must outlive the result. Throws Error if its tables, or the pipeline's source, are
  // neither MySQL's nor PostgreSQL's.
  ChangeReader(const Inventory& before, const pipeline::RuleSet& rules,
               std::string_view default_database);

  // Each file starts in the default database and schema. Throws Error for one that is cut short,
  // and past a limit.
  void read(std::string_view text);

  AppliedChange finish() &&;

 private:
  void follow_transaction(const Cursor& statement);
  void truncate(Cursor cursor);
  void record_step(TouchedTable& touched, const Cursor& statement);
  const schema::Shape* keep(std::optional<schema::Shape> shape);
  void add_doubt(bool is_unread, std::string message, std::string hint,
                 std::optional<std::string> table_id = {});
  void add_unread(const std::string& reason, std::optional<std::string> table_id = {});
  // The number that the statement at hand gets, if a step or a doubt refers to it.
  std::uint32_t statement_number() const { return change_.statements.size(); }

  AppliedChange change_;
  Session session_;
  LoadedTables loaded_;
  std::string first_database_;
  std::vector<std::string> first_search_path_;
  std::uint32_t files_ = 0;
  std::map<std::size_t, std::size_t> history_of_;     // by a table's number in the session
  std::map<std::size_t, StatementDoubt> key_doubts_;  // likewise; a later statement may settle one
  std::size_t committed_steps_ = 0;
  std::optional<std::vector<std::string>> path_after_commit_;  // what SET LOCAL has replaced
};

}  // namespace route_router::inventory

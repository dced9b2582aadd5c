// The SQL that carries a plan out, takes it back, and ends it.
//
// Only retire() drops, and only tables that apply() has given a spare name. All else is renames,
// which fail if their table is gone or their new name is taken. A rename that has been made leaves
// its new name taken for good, so a script that is run again, or too early, stops. A cycle of
// renames would go round once more, so empty marker tables record that it has run.
//
// Where the dialect can, each script is one transaction or one statement. Elsewhere it first makes
// sure of every table that it needs, and relies on the client to stop at an error.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/migration/plan.h"
#include "audit/migration/spelling.h"
#include "base/text_pool.h"
#include "flink/connectors/statements.h"

namespace route_router::migration {

class Scripts {
 public:
  // `source` is the dialect of the counts there.
  Scripts(const Plan& plan, std::optional<schema::Dialect> source);

  const connectors::SinkStatements& statements() const { return statements_; }
  // The plan's own, then the swaps, and last the leftovers to spare names.
  const std::vector<connectors::Rename>& renames() const { return renames_; }
  // The old job's tables among those that are set aside. None unless the scripts can tell that
  // their rows have all been loaded elsewhere.
  const std::vector<std::string_view>& drops() const { return drops_; }
  // Whether there are tables to drop, and the scripts cannot tell that.
  bool withholds_drops() const { return withholds_drops_; }
  // The leftovers that no statement can set aside.
  const std::vector<std::string_view>& unmoved() const { return unmoved_; }
  bool has_markers() const { return !applied_.empty(); }

  // Each is empty if it has nothing to do.
  std::string apply() const;
  std::string undo() const;
  std::string retire() const;

  // These take a number in Plan::loads(), and give a row with the sink's id and a count.
  std::string source_count(std::size_t load) const;
  std::string sink_count(std::size_t load) const;

 private:
  void set_aside(std::string_view table, std::string_view purpose, std::size_t number,
                 bool was_written);
  void name_markers();
  void require_tables(std::span<const connectors::Rename> renames,
                      std::vector<std::string>& lines) const;
  void require_loads(std::vector<std::string>& lines) const;

  const Plan& plan_;
  std::optional<schema::Dialect> source_;
  connectors::SinkStatements statements_;
  TableLister lister_;
  TextArena names_;
  std::vector<connectors::Rename> renames_;
  std::vector<std::string_view> drops_;
  // The old job's tables that are set aside, as it names them.
  std::vector<std::string_view> ended_;
  std::vector<std::string_view> unmoved_;
  std::string_view last_set_aside_;
  bool withholds_drops_ = false;
  // The markers, with the names that an undo gives them. Without atomic renames one stands for
  // the script's start, and one for its end.
  std::string applied_;
  std::string unapplied_;
  std::string started_;
  std::string unstarted_;
};

}  // namespace route_router::migration

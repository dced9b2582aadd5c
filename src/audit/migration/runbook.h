// What an operator types to carry out a plan, and what to know before each command. A load runs
// the new pipeline once, on just one sink's sources, into a spare table, which is then swapped in.
// Nothing is dropped until the very end, so each step has an undo, and no undo drops a table.
//
// Sentences are plain text, with names in double quotes. A command is empty where there is none.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "audit/migration/plan.h"
#include "audit/migration/spelling.h"
#include "flink/connectors/statements.h"

namespace route_router::migration {

struct LoadCommands {
  std::vector<std::string> notes;
  std::string target = {};    // the sink id that the snapshot writes; empty if none can run
  std::string create = {};    // for a target that the job does not create
  std::string settings = {};  // YAML, to replace the same keys in a copy of the new pipeline
  std::string sink_count = {};
  std::string swap = {};  // empty for a load in place
  std::string undo = {};
};

struct Retirement {
  std::string rename;
  std::string undo;
  std::string drop;
};

class Runbook {
 public:
  explicit Runbook(const Plan& plan);

  const Plan& plan() const { return plan_; }
  const connectors::SinkStatements& statements() const { return statements_; }

  // These take a number in Plan::loads().
  LoadCommands load(std::size_t number) const;
  std::string source_count(std::size_t number) const;
  // Drops the table that the load has replaced, if the old job wrote it.
  std::string drop_replaced(std::size_t number) const;
  // Sentences that hold for every load.
  std::vector<std::string> load_advice() const;

  // Takes a number in Plan::leftovers(). The table first gets a spare name, which shows whether
  // anything still reads it.
  Retirement retirement(std::size_t number) const;

  // The shell command for the new job, or for the old one.
  std::string start_command(bool new_job, bool from_savepoint) const;

 private:
  // Empty if the sink's table cannot be replaced.
  std::string staging_table(std::size_t number) const;
  std::string replaced_table(std::size_t number) const;
  std::string settings(std::size_t number, std::string_view target,
                       const connectors::OptionValues& sink_options) const;
  std::vector<std::string> reasons(std::size_t number) const;

  const Plan& plan_;
  connectors::SinkStatements statements_;
  TableLister lister_;
};

inline constexpr std::string_view kStopCommand =
    R"(flink stop --savepointPath "$SAVEPOINT_DIRECTORY" "$JOB_ID")";

}  // namespace route_router::migration

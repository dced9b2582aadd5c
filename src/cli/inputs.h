// What the command has read and connected to. It owns all of that, for as long as an audit's result
// refers to it, and reads each file and server only once.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "audit/job.h"
#include "base/value.h"
#include "cli/options.h"
#include "flink/pipeline/rule_set.h"
#include "tables/inventory/inventory.h"
#include "tables/live/connection.h"

namespace route_router::cli {

struct PipelineFile {
  std::string text;
  Value rules;
};

class Inputs {
 public:
  explicit Inputs(const Options& options) : options_(options) {}

  const PipelineFile& pipeline_file(const std::string& path);
  // For a file that has just been written.
  void set_pipeline_text(const std::string& path, std::string text);
  // If `version` is empty, it is the file's own.
  audit::Pipeline pipeline(const std::string& path, const std::string& version);

  live::Connection& connection(const std::string& database);
  // Those of the file, or else of the database; null if both are empty. An inventory without tables
  // is refused, so that an export that failed cannot pass for a clean audit. `default_database`, if
  // set, takes the place of the option.
  const inventory::Inventory* tables(const std::string& path, const std::string& database,
                                     const std::string& default_database = {});
  // The files of --change, carried out on the tables of that pipeline's source.
  const inventory::AppliedChange& change(const audit::Pipeline& pipeline,
                                         const inventory::Inventory& tables);
  // The sink's tables, of which there may be none. Null if the path is empty.
  const inventory::Inventory* existing(const std::string& path);
  // The files of --expect and --baseline. Null if the option was not given.
  const inventory::ExpectedSinks* expected();
  const Baseline* baseline();

 private:
  const Options& options_;
  std::map<std::string, PipelineFile> pipeline_files_;
  std::deque<pipeline::RuleSet> rule_sets_;
  std::map<std::string, std::unique_ptr<live::Connection>> connections_;
  // By a path and its default database, or by no path and a server.
  std::map<std::pair<std::string, std::string>, inventory::Inventory> tables_;
  std::optional<inventory::AppliedChange> change_;
  std::optional<inventory::Inventory> existing_;
  std::optional<inventory::ExpectedSinks> expected_;
  std::optional<Baseline> baseline_;
};

}  // namespace route_router::cli

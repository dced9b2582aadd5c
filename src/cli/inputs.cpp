#include "cli/inputs.h"

#include "cli/database.h"
#include "cli/files.h"
#include "cli/streams.h"
#include "flink/pipeline/yaml.h"
#include "tables/inventory/change_reader.h"
#include "tables/inventory/file_errors.h"
#include "tables/inventory/reader.h"
#include "tables/live/catalog.h"

namespace route_router::cli {

using inventory::kMaxListBytes;

const PipelineFile& Inputs::pipeline_file(const std::string& path) {
  if (!pipeline_files_.contains(path)) {
    read_file(path, [&](std::istream& file) { set_pipeline_text(path, read_text(file)); });
  }
  return pipeline_files_.at(path);
}

void Inputs::set_pipeline_text(const std::string& path, std::string text) {
  Value rules = pipeline::read_yaml(text, options_.variables);
  pipeline_files_[path] = {std::move(text), std::move(rules)};
}

audit::Pipeline Inputs::pipeline(const std::string& path, const std::string& version) {
  const std::string_view argument = version.empty() ? kAsInPipeline : version;
  audit::Pipeline compiled(
      rule_sets_.emplace_back(pipeline::read_document(pipeline_file(path).rules),
                              parse_version_argument(argument)),
      std::nullopt, argument);
  compiled.text = pipeline_file(path).text;
  return compiled;
}

live::Connection& Inputs::connection(const std::string& database) {
  std::unique_ptr<live::Connection>& connection = connections_[database];
  if (connection == nullptr) connection = connect(database);
  return *connection;
}

const inventory::Inventory* Inputs::tables(const std::string& path, const std::string& database,
                                           const std::string& default_database) {
  // A server that cannot be reached is an error, also beside a file.
  live::Connection* server = database.empty() ? nullptr : &connection(database);
  if (path.empty() && server == nullptr) return nullptr;
  const std::string& qualifier =
      default_database.empty() ? options_.default_database : default_database;
  const auto [entry, is_new] = tables_.try_emplace({path, path.empty() ? database : qualifier});
  inventory::Inventory& tables = entry->second;
  if (!is_new) return &tables;
  const Progress progress("Reading the tables");
  if (!path.empty()) {
    read_file(path, [&](std::istream& file) {
      tables = inventory::read_inventory(file, qualifier);
      if (tables.size() == 0) throw Error(ErrorKind::kInvalidValue, "lists no tables");
    });
  } else if (tables = live::read_catalog(*server); count_tables(tables) == 0) {
    throw Error(ErrorKind::kInvalidValue,
                server->description() + " has no tables that this account can see",
                "Give a table list, or leave out -d to check only the pipeline.");
  }
  return &tables;
}

const inventory::AppliedChange& Inputs::change(const audit::Pipeline& pipeline,
                                               const inventory::Inventory& tables) {
  const auto for_each_file = [&](const inventory::CarryOut& carry_out) {
    for (const std::string& path : options_.changes) {
      read_file(path, [&](std::istream& file) { carry_out(read_text(file, kMaxListBytes)); });
    }
  };
  return change_.emplace(
      inventory::read_change(tables, pipeline.rules, options_.default_database, for_each_file));
}

const inventory::Inventory* Inputs::existing(const std::string& path) {
  if (!existing_ && !path.empty()) {
    read_file(path, [&](std::istream& file) { existing_ = inventory::read_inventory(file, ""); });
  }
  return existing_ && (existing_->size() > 0 || !existing_->unread.empty()) ? &*existing_ : nullptr;
}

const inventory::ExpectedSinks* Inputs::expected() {
  if (!expected_ && !options_.expect.empty()) {
    read_file(options_.expect,
              [&](std::istream& file) { expected_ = inventory::read_expected_sinks(file); });
  }
  return expected_ ? &*expected_ : nullptr;
}

const Baseline* Inputs::baseline() {
  if (!baseline_ && !options_.baseline.empty()) {
    read_file(options_.baseline, [&](std::istream& file) {
      baseline_ = read_baseline(read_text(file, kMaxListBytes));
    });
  }
  return baseline_ ? &*baseline_ : nullptr;
}

}  // namespace route_router::cli

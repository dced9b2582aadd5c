#include "output/plan_files.h"

#include <string_view>
#include <utility>

#include "audit/load_pipeline.h"
#include "audit/migration/scripts.h"
#include "base/text.h"
#include "output/overview.h"
#include "output/runbook.h"

namespace route_router::output {
namespace {

std::string counts(const audit::Migration& migration, const migration::Scripts& scripts) {
  if (migration.loaded_tables.empty()) return "";
  Pieces in_source = {"-- In the source"};
  Pieces in_sink = {"\n-- In the sink", std::string(scripts.statements().count_setup())};
  for (std::size_t load = 0; load < migration.plan.loads().size(); ++load) {
    if (!migration.plan.loads()[load].runs()) continue;
    if (const auto size = migration.size_of(migration.plan.sources_of_load(load)))
      in_source.push_back("-- " + size_in_words(*size));
    in_source.push_back(scripts.source_count(load));
    in_sink.push_back(scripts.sink_count(load));
  }
  if (scripts.statements().has_dialect()) in_source.push_back(joined("\n", std::move(in_sink)));
  return joined("\n", std::move(in_source));
}

void add_files(const audit::JobResult& job, const audit::Migration& migration,
               const std::string& folder, const Value& variables, std::vector<PlanFile>& files) {
  const std::vector<migration::LoadJob> loads = migration::plan_load_jobs(migration.plan);
  for (std::size_t number = 0; number < loads.size(); ++number) {
    files.push_back({folder + load_file_name(number),
                     audit::load_pipeline(job, migration.plan, loads[number], variables), true});
  }
  const auto add = [&](const char* name, std::string_view purpose, const std::string& sql) {
    if (!sql.empty()) files.push_back({folder + name, fmt::format("{}\n\n{}\n", purpose, sql)});
  };
  const migration::Scripts scripts(migration.plan, job.source_traits().dialect);
  add("check.sql", "-- After the load, the rows of each sink must agree in the two parts.",
      counts(migration, scripts));
  add("apply.sql",
      "-- Gives the sink's tables their new names. Run it with the job stopped, after any load,\n"
      "-- and with a client that stops at the first error.",
      scripts.apply());
  add("undo.sql",
      "-- Reverses apply.sql. Run it with the job stopped, and with a client that stops at the\n"
      "-- first error.",
      scripts.undo());
  add("retire.sql",
      "-- Removes for good the tables that apply.sql has set aside. Run it only once the new job\n"
      "-- has proved right, and with a client that stops at the first error.",
      scripts.retire());
}

}  // namespace

std::vector<PlanFile> plan_files(const audit::Result& result, const Value& variables) {
  std::vector<PlanFile> files;
  for (std::size_t number = 0; number < result.jobs.size(); ++number) {
    const audit::JobResult& job = result.jobs[number];
    if (job.migration)
      add_files(job, *job.migration, folder_of_job(result, number), variables, files);
  }
  std::string readme;
  write_plan_readme(result, [&](std::string_view piece) { readme += piece; });
  files.push_back({"README.md", std::move(readme)});
  return files;
}

}  // namespace route_router::output

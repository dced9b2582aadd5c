#include "cli/run.h"

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "audit/audit.h"
#include "cli/estate_jobs.h"
#include "cli/inputs.h"
#include "cli/progress.h"
#include "cli/review.h"
#include "cli/streams.h"
#include "migration/rewrite.h"
#include "output/formats.h"
#include "output/wording.h"
#include "pipeline/yaml_writer.h"

namespace route_router::cli {
namespace {

audit::Job read_job(const Options& options, Inputs& inputs) {
  audit::Job job = {.pipeline = inputs.pipeline(options.pipeline, options.version),
                    .file = options.pipeline};
  if (options.is_migration()) {
    job.old.emplace(inputs.pipeline(options.old.empty() ? options.pipeline : options.old,
                                    options.from.empty() ? options.version : options.from));
  }
  for (const std::string& version : options.history) {
    job.history.push_back(
        inputs.pipeline(options.old.empty() ? options.pipeline : options.old, version));
  }
  job.tables = inputs.tables(options.tables, options.database);
  if (!options.database.empty()) job.source = &inputs.connection(options.database);
  if (job.old && job.tables == nullptr) {
    tell("no migration is planned without a table list or -d; only the rules are checked");
  }
  return job;
}

// A `route:` block that does on one version what the file does on the other.
std::string rewritten_rules(const Options& options, Inputs& inputs) {
  const bool keep = options.rewrite == "keep";
  const audit::Pipeline like =
      inputs.pipeline(options.pipeline, keep ? options.from : options.version);
  if (like.refusal) throw Error(*like.refusal);
  const inventory::RoutedTables routed(*inputs.tables(options.tables, options.database), like.rules,
                                       like.mode.value_or(routing::Mode::kAllMatch));
  const Progress progress("Rewriting the rules");
  return pipeline::write_route_block(pipeline::read_document(migration::rewrite(
      inputs.pipeline_file(options.pipeline).rules, routed,
      routing::find_version(keep ? options.version : options.from), std::nullopt)));
}

std::optional<live::KeyOptions> key_options(const Options& options, Progress& progress) {
  if (!options.check_keys) return std::nullopt;
  live::KeyOptions keys = {.shows_values = options.show_keys};
  if (options.key_budget) keys.budget = std::chrono::duration<double>(*options.key_budget);
  keys.on_progress = [&progress](std::uint64_t count) {
    progress.set("Comparing keys: " + output::number(count) + " read");
  };
  return keys;
}

audit::Result run_audit(const Options& options, Inputs& inputs) {
  const GivenJobs given = options.estate.empty() ? GivenJobs{{read_job(options, inputs)},
                                                             inputs.existing(options.existing)}
                                                 : read_estate(options, inputs);
  Progress progress("Routing");
  const audit::Options settings = {.ignored = options.ignored,
                                   .fail_on = options.fail_on,
                                   .existing = given.existing,
                                   .existing_extent = migration::Extent::kComplete,
                                   .check_keys = key_options(options, progress),
                                   .check_server = options.check_server,
                                   .expected = inputs.expected(),
                                   .baseline = inputs.baseline(),
                                   .new_only = options.new_only};
  return audit::run(given.jobs, settings);
}

void write_result(audit::Result& result, const std::string& format) {
  tell_of_gone_entries(format, result);
  if (write_annotations(format, result)) return;
  if (format == "json") return output::write_json(result, print);
  if (format == "runbook") return output::write_runbook(result, print);
  if (format == "csv") return output::write_csv(result, print);
  print(output::markdown_report(result));
}

}  // namespace

int run(const Options& options) {
  Inputs inputs(options);
  if (!options.help.empty() || !options.rewrite.empty()) {
    print(options.help.empty() ? rewritten_rules(options, inputs) : options.help);
    return 0;
  }
  audit::Result result = run_audit(options, inputs);
  if (!options.write_baseline.empty()) record_baseline(options, result);
  write_result(result, options.format);
  return result.exit_status;
}

}  // namespace route_router::cli

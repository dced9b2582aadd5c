#include "cli/run.h"

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "audit/audit.h"
#include "base/text.h"
#include "cli/estate_jobs.h"
#include "cli/inputs.h"
#include "cli/mending.h"
#include "cli/progress.h"
#include "cli/review.h"
#include "cli/streams.h"
#include "output/answers.h"
#include "output/formats.h"
#include "output/wording.h"

namespace route_router::cli {
namespace {

audit::Pipeline read_old_side(const audit::Pipeline& new_side, const Options& options,
                              Inputs& inputs) {
  audit::Pipeline old =
      inputs.pipeline(options.old.empty() ? options.pipeline : options.old, options.from);
  const bool is_same_version = old.rules.version().release == new_side.rules.version().release;
  if (options.old.empty() && options.version.empty() && new_side.document().version &&
      is_same_version) {
    throw Error(ErrorKind::kInvalidValue,
                "--from is the version that the pipeline states, so nothing could move",
                "Give the version to move to with --version.");
  }
  if (old.is_version_asked || old.document().version) return old;
  if (!options.version.empty()) return inputs.pipeline(options.old, options.version);
  if (!is_same_version) {
    tell(fmt::format("{} states no version, and is taken to run on {}; --from says otherwise",
                     options.old, old.version));
  }
  return old;
}

audit::Job read_job(const Options& options, Inputs& inputs) {
  audit::Job job = {.pipeline = inputs.pipeline(options.pipeline, options.version),
                    .file = options.pipeline};
  if (options.is_migration()) job.old.emplace(read_old_side(job.pipeline, options, inputs));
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

GivenJobs read_jobs(const Options& options, Inputs& inputs) {
  if (!options.estate.empty()) return read_estate(options, inputs);
  return {{read_job(options, inputs)}, inputs.existing(options.existing)};
}

template <typename Row>
std::vector<output::Answer<Row>> ask_each(const GivenJobs& given, std::string_view name,
                                          std::vector<Row> (*ask)(const audit::Job&,
                                                                  std::string_view)) {
  std::vector<output::Answer<Row>> answers;
  answers.reserve(given.jobs.size());
  for (const audit::Job& job : given.jobs) answers.push_back({job, ask(job, name)});
  return answers;
}

void answer_question(const GivenJobs& given, const Options& options) {
  const bool as_json = options.format == "json";
  if (options.explain.empty()) {
    auto answers = ask_each(given, options.who_writes, audit::who_writes);
    for (auto& [job, writers, nearest] : answers) {
      if (writers.empty()) nearest = audit::nearest_sink(job, options.who_writes);
    }
    output::write_writers(options.who_writes, answers, as_json, print);
  } else {
    output::write_trace(options.explain, ask_each(given, options.explain, audit::trace), as_json,
                        print);
  }
}

std::optional<live::KeyOptions> key_options(const Options& options, Progress& progress) {
  if (!options.check_keys) return std::nullopt;
  live::KeyOptions keys = {.shows_values = options.show_keys};
  if (options.key_budget) keys.budget = std::chrono::duration<double>(*options.key_budget);
  keys.on_progress = [&progress](std::uint64_t count) {
    progress.set(fmt::format("Comparing keys: {} read", with_commas(count)));
  };
  return keys;
}

audit::Result run_audit(const GivenJobs& given, const Options& options, Inputs& inputs) {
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
  if (!options.help.empty()) {
    print(options.help);
    return 0;
  }
  Inputs inputs(options);
  GivenJobs given = read_jobs(options, inputs);
  if (options.asks_question()) {
    answer_question(given, options);
    return 0;
  }
  if (!options.rewrite.empty()) {
    rewrite_rules(given.jobs.front(), options, inputs);
    return 0;
  }
  if (options.mends() && mend_files(given.jobs, options, inputs))
    given = read_jobs(options, inputs);
  audit::Result result = run_audit(given, options, inputs);
  if (!options.write_baseline.empty()) record_baseline(options, result);
  if (!options.diff) write_result(result, options.format);
  return result.exit_status;
}

}  // namespace route_router::cli

// route-audit: from the options to the jobs, from those to a result, and from that to the output.
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <ios>
#include <iterator>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include "audit/audit.h"
#include "audit/known.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/estate.h"
#include "cli/files.h"
#include "cli/inputs.h"
#include "cli/mending.h"
#include "cli/options.h"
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
  if (!options.changes.empty()) {
    job.change = &inputs.change(job.pipeline, *job.tables);
    job.change_files = options.changes;
    job.tables = &job.change->after;
  }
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

audit::Result run_audit(const GivenJobs& given, const Options& options, Inputs& inputs) {
  Progress progress("Routing");
  const live::KeyOptions keys = {
      options.key_budget.value_or(live::kDefaultKeyBudget), options.show_keys,
      [&](std::uint64_t count) {
        progress.set(fmt::format("Comparing keys: {} read", with_commas(count)));
      }};
  const audit::Options settings = {
      .ignored = options.ignored,
      .fail_on = options.fail_on,
      .existing = given.existing,
      .existing_extent = migration::Extent::kComplete,
      .check_keys = options.check_keys ? std::optional(keys) : std::nullopt,
      .check_server = options.check_server,
      .expected = inputs.expected(),
      .baseline = inputs.baseline(),
      .new_only = options.new_only};
  return audit::run(given.jobs, settings);
}

// A file that is there must be a baseline. It could be the table list, if a name was forgotten.
void refuse_to_overwrite(const Options& options, const audit::Result& result) {
  const std::string& path = options.write_baseline;
  const auto refusal = [](const std::string& what) {
    return Error(ErrorKind::kInvalidValue, "--write-baseline would overwrite " + what,
                 "Give the baseline a file of its own.");
  };
  std::vector<std::string> inputs = {options.tables, options.old, options.existing, options.expect,
                                     options.estate};
  for (const audit::JobResult& job : result.jobs) inputs.push_back(job.job.file);
  for (const std::string& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, path, absent))
      throw refusal(input);
  }
  if (!std::filesystem::is_regular_file(path)) return;
  try {
    read_file(path, [](std::istream& file) {
      const std::string text(std::istreambuf_iterator<char>(file), {});
      // Writing it anew is one way to resolve a merge conflict.
      read_baseline(std::string_view(text).substr(0, text.find("<<<<<<<")));
    });
  } catch (const Error&) {
    throw refusal(path + ", which is no baseline");
  }
}

// Does what --write-baseline asks, after which the result is no failure.
void record_baseline(const Options& options, audit::Result& result) {
  refuse_to_overwrite(options, result);
  const Baseline baseline = audit::baseline_of(result);
  replace_file(options.write_baseline, baseline.text());
  tell(fmt::format("recorded {} in {}", amount(baseline.count_findings(), "finding"),
                   options.write_baseline));
  if (std::ranges::any_of(result.jobs, [](const audit::JobResult& own) {
        return own.job.pipeline.refusal.has_value();
      })) {
    tell("the errors of a pipeline that can route no table are not recorded, and will still fail");
  }
  if (std::ranges::any_of(result.findings, audit::is_failed_check)) {
    tell("a check that could not be made is not recorded, and will still fail");
  }
  result.exit_status = 0;
}

std::string_view environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool wants_colour() {
  return isatty(STDOUT_FILENO) == 1 && environment_value("NO_COLOR").empty() &&
         environment_value("TERM") != "dumb";
}

// From the top of the checkout, where CI names it, and else from the current directory. A file
// outside both keeps its path.
std::string path_in_repository(const std::string& path) {
  namespace fs = std::filesystem;
  if (path == "-") return path;
  const fs::path file = fs::absolute(path).lexically_normal();
  for (const fs::path& top : {fs::path(environment_value("GITHUB_WORKSPACE")),
                              fs::path(environment_value("CI_PROJECT_DIR")), fs::current_path()}) {
    const fs::path below = file.lexically_relative(top);
    if (!below.empty() && *below.begin() != "..") return below;
  }
  return fs::path(path).lexically_normal();
}

void write_result(audit::Result& result, const std::string& format) {
  // These formats have no room for the entries of the baseline that are gone.
  if (format == "gitlab" || format == "sarif" || format == "csv" || format == "runbook") {
    for (const std::string& note : output::gone_notes(result)) tell(note);
  }
  if (format == "github" || format == "gitlab" || format == "sarif") {
    for (audit::JobResult& own : result.jobs) {
      own.job.file = path_in_repository(own.job.file);
      for (std::string& file : own.job.change_files) file = path_in_repository(file);
    }
  }
  if (format == "text") return output::write_text(result, print, wants_colour());
  if (format == "github") return output::write_github(result, print);
  if (format == "gitlab") return output::write_gitlab(result, print);
  if (format == "sarif") return output::write_sarif(result, print);
  if (format == "json") return output::write_json(result, print);
  if (format == "runbook") return output::write_runbook(result, print);
  if (format == "csv") return output::write_csv(result, print);
  print(output::markdown_report(result));
}

// Does what the options ask for in place of an audit. False if they ask for one.
bool answer(const Options& options, Inputs& inputs) {
  if (!options.help.empty()) {
    print(options.help);
  } else if (options.suggest) {
    print_suggestion(options, inputs);
  } else if (options.asks_question()) {
    answer_question(read_jobs(options, inputs), options);
  } else if (!options.rewrite.empty()) {
    rewrite_rules(read_jobs(options, inputs).jobs.front(), options, inputs);
  } else {
    return false;
  }
  return true;
}

// Returns the exit status. Throws Error if the command cannot do its work.
int run(const Options& options) {
  Inputs inputs(options);
  if (answer(options, inputs)) return 0;
  if (!options.write_plan.empty()) check_new_folder(options.write_plan);
  GivenJobs given = read_jobs(options, inputs);
  if (options.mends() && mend_files(given.jobs, options, inputs))
    given = read_jobs(options, inputs);
  audit::Result result = run_audit(given, options, inputs);
  if (!options.write_plan.empty()) {
    write_folder(options.write_plan, output::plan_files(result, options.variables));
    tell(fmt::format("wrote the plan to {}; begin with its README.md", options.write_plan));
  }
  if (!options.write_baseline.empty()) record_baseline(options, result);
  if (!options.diff) write_result(result, options.format);
  return result.exit_status;
}

}  // namespace

}  // namespace route_router::cli

// Whatever keeps the command from a complete answer ends here, with a message and status 2.
int main(int argc, char** argv) {
  using namespace route_router;
  // A closed pipe and a limit on file size are then errors of the write that meets them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::ios::sync_with_stdio(false);
  try {
    const int status = cli::run(cli::read_options(argc, argv));
    cli::finish_output();
    return status;
  } catch (const Error& error) {
    cli::tell(error.message + (error.detail.empty() ? "" : "\nDETAIL:  " + error.detail) +
              (error.hint.empty() ? "" : "\nHINT:  " + error.hint));
  } catch (const std::bad_alloc&) {
    cli::tell("out of memory");
  } catch (const std::exception& error) {
    cli::tell(fmt::format("internal error: {}", error.what()));
  }
  return 2;
}

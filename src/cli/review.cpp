#include "cli/review.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iterator>

#include "audit/known.h"
#include "base/text.h"
#include "cli/files.h"
#include "cli/replace_file.h"
#include "cli/streams.h"
#include "output/annotations.h"
#include "output/wording.h"

namespace route_router::cli {
namespace {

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

void refuse_to_overwrite_input(const Options& options, const audit::Result& result) {
  std::vector<std::string> inputs = {options.tables, options.old, options.existing, options.expect,
                                     options.estate};
  for (const audit::JobResult& job : result.jobs) inputs.push_back(job.job.file);
  for (const std::string& input : inputs) {
    if (std::error_code absent;
        std::filesystem::equivalent(input, options.write_baseline, absent)) {
      throw Error(ErrorKind::kInvalidValue, "--write-baseline would overwrite " + input,
                  "Give the baseline a file of its own.");
    }
  }
}

// Such as the table list, if the baseline's own name was forgotten.
void refuse_to_overwrite_other_file(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) return;
  try {
    read_file(path, [](std::istream& file) {
      const std::string text(std::istreambuf_iterator<char>(file), {});
      // Writing it anew is one way to resolve a merge conflict.
      read_baseline(std::string_view(text).substr(0, text.find("<<<<<<<")));
    });
  } catch (const Error&) {
    throw Error(ErrorKind::kInvalidValue,
                fmt::format("--write-baseline would overwrite {}, which is no baseline", path),
                "Give the baseline a file of its own.");
  }
}

}  // namespace

void record_baseline(const Options& options, audit::Result& result) {
  refuse_to_overwrite_input(options, result);
  refuse_to_overwrite_other_file(options.write_baseline);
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

bool write_annotations(const std::string& format, audit::Result& result) {
  if (format == "text") {
    output::write_text(result, print, wants_colour());
    return true;
  }
  const auto writer = format == "github"   ? output::write_github
                      : format == "gitlab" ? output::write_gitlab
                      : format == "sarif"  ? output::write_sarif
                                           : nullptr;
  if (writer == nullptr) return false;
  for (audit::JobResult& own : result.jobs) own.job.file = path_in_repository(own.job.file);
  writer(result, print);
  return true;
}

void tell_of_gone_entries(const std::string& format, const audit::Result& result) {
  if (format == "text" || format == "github" || format == "json" || format == "markdown") return;
  for (const std::string& note : output::gone_notes(result)) tell(note);
}

}  // namespace route_router::cli

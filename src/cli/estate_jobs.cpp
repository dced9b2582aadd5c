#include "cli/estate_jobs.h"

#include <algorithm>
#include <string>

#include "audit/across_jobs.h"
#include "base/text.h"
#include "cli/estate_file.h"
#include "cli/streams.h"

namespace route_router::cli {
namespace {

class JobReader {
 public:
  JobReader(const Options& options, Inputs& inputs) : options_(options), inputs_(inputs) {}

  // Returns what `read` does. An Error gets the value's line in front.
  template <typename Read>
  auto at(const EstateValue& value, const Read& read) const {
    try {
      return read();
    } catch (Error& error) {
      error.message.insert(0, fmt::format("{}: line {}: ", options_.estate, value.line));
      throw;
    }
  }

  audit::Job read(const EstateFile::Job& entry) const {
    audit::Job job = {
        .pipeline = pipeline(entry.pipeline,
                             options_.version.empty() ? entry.version.text : options_.version),
        .name = entry.name.text,
        .file = entry.pipeline.text};
    if (!options_.from.empty()) job.old.emplace(pipeline(entry.pipeline, old_version(entry)));
    if (!entry.database.text.empty()) {
      job.source = at(entry.database, [&] { return &inputs_.connection(entry.database.text); });
    }
    job.tables = at(entry.tables.text.empty() ? entry.database : entry.tables, [&] {
      return inputs_.tables(entry.tables.text, entry.database.text, entry.default_database.text);
    });
    for (const EstateFile::Past& past : entry.history) {
      job.history.push_back(pipeline(past.pipeline, past.version.text));
      if (job.pipeline.refusal) continue;
      at(past.version, [&] { audit::refuse_dead_past(job.history.back()); });
    }
    for (const std::string& version : options_.history) {
      if (entry.history.empty()) job.history.push_back(pipeline(entry.pipeline, version));
    }
    return job;
  }

 private:
  audit::Pipeline pipeline(const EstateValue& path, const std::string& version) const {
    return at(path, [&] { return inputs_.pipeline(path.text, version); });
  }

  std::string old_version(const EstateFile::Job& entry) const {
    if (options_.from != kFromEstate) return options_.from;
    if (!entry.version.text.empty()) return entry.version.text;
    if (const auto stated = pipeline(entry.pipeline, "").document().version) return *stated;
    return at(entry.name, []() -> std::string {
      throw Error(ErrorKind::kInvalidValue,
                  "--from estate needs the \"version\" of each job, here or in its pipeline");
    });
  }

  const Options& options_;
  Inputs& inputs_;
};

// The file and the options may disagree on what runs today, and the plan would then be another's.
void tell_of_versions(const Options& options, const EstateFile& file,
                      const std::vector<audit::Job>& jobs) {
  if (options.from.empty()) return;
  bool changes = false;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const audit::Job& job = jobs[i];
    if (!job.old) continue;
    const Release from = job.old->rules.version().release;
    const Release to = job.pipeline.rules.version().release;
    changes |= from != to;
    const std::string& in_file = file.jobs[i].version.text;
    if (job.tables == nullptr) {
      tell(fmt::format("no migration is planned for job {}, which has no tables", quote(job.name)));
    } else if (!in_file.empty() && find_version(in_file).release != from &&
               find_version(in_file).release != to) {
      tell(
          fmt::format("job {} is planned from {}, though the file has {}; --from estate starts "
                      "each job from its own version",
                      quote(job.name), options.from, in_file));
    }
  }
  if (!changes) tell("no job changes its version; give the new one with --version");
}

}  // namespace

GivenJobs read_estate(const Options& options, Inputs& inputs) {
  const EstateFile file = read_estate_file(options.estate);
  const auto has_database = [](const EstateFile::Job& job) { return !job.database.text.empty(); };
  if ((options.check_keys || options.check_server) &&
      std::ranges::none_of(file.jobs, has_database)) {
    throw Error(ErrorKind::kInvalidValue,
                std::string(options.check_keys ? "--check-keys" : "--check-server") +
                    " needs a job with a \"database\"");
  }
  const JobReader reader(options, inputs);
  GivenJobs given;
  for (const EstateFile::Job& entry : file.jobs) given.jobs.push_back(reader.read(entry));
  given.existing =
      !options.existing.empty()
          ? inputs.existing(options.existing)
          : reader.at(file.existing, [&] { return inputs.existing(file.existing.text); });
  tell_of_versions(options, file, given.jobs);
  return given;
}

}  // namespace route_router::cli

#include "cli/estate.h"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "audit/across_jobs.h"
#include "base/keys.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/yaml/tree.h"
#include "cli/files.h"
#include "cli/streams.h"
#include "flink/version.h"

namespace route_router::cli {
namespace {

// A value of the file. Its text is empty if it was not given.
struct EstateValue {
  std::string text = {};
  int line = 0;
};

// What the file says, before any option takes its place.
struct EstateFile {
  struct Past {
    EstateValue version;
    EstateValue pipeline;
  };
  struct Job {
    EstateValue name;
    EstateValue pipeline;
    EstateValue version;  // its own, or else the file's
    EstateValue tables;
    EstateValue database;
    EstateValue default_database;
    std::vector<Past> history;  // oldest first; each has a version and a pipeline
  };

  EstateValue existing;
  std::vector<Job> jobs;  // one at least, with different names
};

namespace fs = std::filesystem;
using yaml::error_at;
using yaml::Node;

// A misspelt key would silently drop a check, so every unknown key is refused.
void check_mapping(const Node& node, const std::string& what,
                   std::initializer_list<std::string_view> keys) {
  const std::string known = fmt::format("Its keys are {}.", join({keys.begin(), keys.end()}, ", "));
  if (!node.is_mapping()) throw error_at(node.line, what + " must be a mapping", known);
  std::set<std::string_view> seen;
  for (std::size_t i = 0; i < node.items.size(); i += 2) {
    const Node& key = node.items[i];
    if (!is_one_of(key.text, keys)) {
      // A connection string that lost its key, or was cut at a comma, is not shown.
      const bool is_word = !key.text.empty() && std::ranges::all_of(key.text, is_key_char);
      throw error_at(key.line,
                     what + " has an unknown key" + (is_word ? " " + quote(key.text) : ""), known);
    }
    if (!seen.insert(key.text).second) {
      throw error_at(key.line, fmt::format("key {} is given twice", quote(key.text)),
                     "Start each job, and each entry of a history, with \"- \".");
    }
  }
}

EstateValue scalar_of(const Node& value, std::string_view key) {
  if (!value.is_scalar()) throw error_at(value.line, quote(key) + " must be one value", "");
  if (value.is_null() || trim(value.text).empty()) {
    throw error_at(value.line, quote(key) + " has no value", "");
  }
  return {std::string(trim(value.text)), value.line};
}

EstateValue value_at(const Node& mapping, std::string_view key) {
  const Node* value = mapping.find(key);
  return value == nullptr ? EstateValue() : scalar_of(*value, key);
}

EstateValue checked_as_version(EstateValue version) {
  try {
    if (!version.text.empty()) find_version(version.text);
  } catch (const Error& error) {
    throw error_at(version.line, error.message, error.hint);
  }
  return version;
}

// Paths come back as seen from the working directory, and two that lead to one file come back
// equal. An Error names the line, and never quotes a `database`.
class EstateReader {
 public:
  explicit EstateReader(const std::string& path) : directory_(fs::path(path).parent_path()) {}

  EstateFile read(const Node& root) {
    check_mapping(root, "an estate", {"version", "existing", "jobs"});
    version_ = checked_as_version(value_at(root, "version"));
    EstateFile estate = {path_at(root, "existing"), {}};
    const Node* jobs = root.find("jobs");
    if (jobs == nullptr || !jobs->is_list() || jobs->items.empty()) {
      throw error_at(jobs == nullptr ? root.line : jobs->line, "an estate needs a list of \"jobs\"",
                     "Give each job a name, a pipeline, and its tables or database.");
    }
    for (const Node& job : jobs->items) estate.jobs.push_back(read_job(job));
    return estate;
  }

 private:
  EstateFile::Job read_job(const Node& node) {
    check_mapping(
        node, "a job",
        {"name", "pipeline", "version", "tables", "database", "default-database", "history"});
    count_pipeline(node);
    for (const char* key : {"name", "pipeline"}) {
      if (node.find(key) == nullptr) throw error_at(node.line, "the job has no " + quote(key), "");
    }
    EstateFile::Job job = {value_at(node, "name"),
                           path_at(node, "pipeline"),
                           checked_as_version(value_at(node, "version")),
                           path_at(node, "tables"),
                           value_at(node, "database"),
                           value_at(node, "default-database"),
                           {}};
    if (job.version.text.empty()) job.version = version_;
    if (const auto [first, is_new] = names_.try_emplace(job.name.text, job.name.line); !is_new) {
      throw error_at(
          job.name.line,
          fmt::format("the job on line {} is also named {}", first->second, quote(job.name.text)),
          "Give each job a name of its own.");
    }
    const Node* history = node.find("history");
    if (history == nullptr || history->is_null()) return job;
    if (!history->is_list()) {
      throw error_at(history->line, "\"history\" must be a list",
                     "Write it oldest first, as [{version: \"3.5\"}, {version: \"3.6\"}].");
    }
    if (!history->items.empty() && job.tables.text.empty() && job.database.text.empty()) {
      throw error_at(history->line, "a job with a history needs \"tables\" or a \"database\"", "");
    }
    for (const Node& entry : history->items) job.history.push_back(read_past(entry, job));
    return job;
  }

  EstateFile::Past read_past(const Node& node, const EstateFile::Job& job) {
    count_pipeline(node);
    if (node.is_scalar()) return {checked_as_version(scalar_of(node, "version")), job.pipeline};
    check_mapping(node, "an entry of a history", {"version", "pipeline"});
    EstateFile::Past past = {checked_as_version(value_at(node, "version")),
                             path_at(node, "pipeline")};
    if (past.version.text.empty() && (past.pipeline.text.empty() || job.version.text.empty())) {
      throw error_at(node.line, "the entry of the history has no \"version\"", "");
    }
    if (past.version.text.empty()) past.version = {job.version.text, node.line};
    if (past.pipeline.text.empty()) past.pipeline = job.pipeline;
    return past;
  }

  void count_pipeline(const Node& node) {
    if (++pipelines_ <= kMaxEstatePipelines) return;
    throw error_at(node.line,
                   fmt::format("the estate has more than {} jobs and entries of histories",
                               kMaxEstatePipelines),
                   "Audit the jobs of each sink system apart.");
  }

  EstateValue path_at(const Node& mapping, std::string_view key) {
    EstateValue value = value_at(mapping, key);
    if (value.text.empty()) return value;
    const fs::path path = directory_ / value.text;
    std::error_code failure;
    const fs::path real = fs::canonical(path, failure);
    // Past a symbolic link, ".." is not the directory before it.
    const fs::path plain = path.lexically_normal();
    value.text = failure || fs::equivalent(plain, path, failure) ? plain : path;
    if (value.text == "-") value.text = "./-";
    if (!real.empty()) value.text = spellings_.try_emplace(real, value.text).first->second;
    return value;
  }

  fs::path directory_;
  EstateValue version_;
  std::size_t pipelines_ = 0;
  std::map<std::string, int> names_;  // with their lines
  std::map<fs::path, std::string> spellings_;
};

Node parse_estate(std::string_view text) {
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  std::optional<Node> root;
  std::size_t nodes = 0;
  yaml::parse(text, {}, nodes, [&](yaml::Document& document) {
    if (document.root.is_null()) return true;
    if (root) throw error_at(document.root.line, "the file has a second document", "");
    root = std::move(document.root);
    return true;
  });
  if (!root) throw error_at(1, "the file is empty", "An estate needs a list of \"jobs\".");
  return std::move(*root);
}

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
  EstateFile file;
  read_file(options.estate, [&](std::istream& stream) {
    file = EstateReader(options.estate).read(parse_estate(read_text(stream)));
  });
  const auto has_database = [](const EstateFile::Job& job) { return !job.database.text.empty(); };
  if ((options.check_keys || options.check_server) &&
      std::ranges::none_of(file.jobs, has_database)) {
    throw Error(ErrorKind::kInvalidValue,
                fmt::format(R"({} needs a job with a "database")",
                            options.check_keys ? "--check-keys" : "--check-server"));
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

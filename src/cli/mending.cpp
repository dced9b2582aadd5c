#include "cli/mending.h"

#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include "audit/fix/file_edits.h"
#include "audit/fix/mend.h"
#include "audit/rewrite/fragment.h"
#include "audit/rewrite/rewrite.h"
#include "base/text.h"
#include "base/yaml/scalar.h"
#include "cli/files.h"
#include "cli/streams.h"
#include "flink/pipeline/yaml.h"
#include "output/excerpt.h"
#include "output/visible.h"

namespace route_router::cli {
namespace {

const Version& version_of(const audit::Pipeline& pipeline) { return pipeline.rules.version(); }

// `rules` is the job's pipeline as a value.
Value rewritten(const Value& rules, const audit::Job& job, const Options& options) {
  const audit::Pipeline& today = job.old ? *job.old : job.pipeline;
  const bool keep = options.rewrite == "keep";
  const audit::Pipeline& like = keep ? today : job.pipeline;
  if (like.refusal) throw Error(*like.refusal);
  const Progress progress("Rewriting the rules");
  return rewrite::for_version(
      rules, {*job.tables, like.rules, like.mode.value_or(routing::Mode::kAllMatch)},
      version_of(keep ? job.pipeline : today), std::nullopt);
}

// Whether the file was written.
bool write_or_diff(const std::string& path, std::string text, const Options& options,
                   Inputs& inputs) {
  const std::string& before = inputs.pipeline_file(path).text;
  if (options.diff) {
    const output::UnifiedDiff diff = output::unified_diff(path, before, text);
    print(diff.text);
    if (diff.is_masked) {
      tell(path +
           ": a changed line may hold a credential, which the diff hides; use --fix to apply it");
    } else if (diff.lacks_context) {
      tell(path +
           ": the diff leaves out context that may hold a credential, so git apply needs "
           "--unidiff-zero");
    }
    return false;
  }
  if (!std::filesystem::is_regular_file(path)) {
    throw Error(ErrorKind::kInvalidValue, "--fix needs the pipeline in a file, and not in a pipe",
                "Use --diff to see the changes.");
  }
  if (text == before) return false;
  replace_file(path, text, before);
  inputs.set_pipeline_text(path, std::move(text));
  return true;
}

bool apply_fixes(const std::string& path, const fix::Request& request, const Options& options,
                 Inputs& inputs) {
  fix::Mended mended;
  {
    const Progress progress("Trying fixes");
    mended = fix::mend(inputs.pipeline_file(path).text, request);
  }
  const bool written = write_or_diff(path, std::move(mended.text), options, inputs);
  tell(fmt::format(
      "{}: {} {}{}", path, amount(mended.fixes, "fix", "fixes"), options.diff ? "to make" : "made",
      mended.unsafe_left == 0
          ? ""
          : fmt::format(
                "; {} more with --unsafe-fixes, which can change where tables go, or their keys",
                with_commas(mended.unsafe_left))));
  return written;
}

std::string fragment_yaml(const rewrite::Fragment& fragment) {
  std::string yaml;
  for (const std::string& note : fragment.notes) yaml += "# " + output::visible(note) + "\n";
  pipeline::Document document;
  document.rules = fragment.rules;
  yaml += pipeline::write_route_block(document);
  if (!fragment.transforms.empty()) yaml += "transform:\n";
  for (const merge::CuredRule& rule : fragment.transforms) {
    yaml += fmt::format(
        "  - source-table: {}\n    projection: {}\n    primary-keys: {}\n"
        "    description: Keep the keys of merged tables apart\n",
        yaml::spell(rule.pattern), yaml::spell("\\*" + rule.columns), yaml::spell(rule.key));
  }
  return yaml;
}

}  // namespace

void print_suggestion(const Options& options, Inputs& inputs) {
  const inventory::Inventory& tables = *inputs.tables(options.tables, options.database);
  const inventory::ExpectedSinks* expected = inputs.expected();
  rewrite::Fragment fragment;
  {
    const Progress progress("Writing the rules");
    fragment = expected != nullptr ? rewrite::suggest_for_sinks(tables, *expected)
                                   : rewrite::suggest_for_database(tables, options.sink_database);
  }
  print(fragment_yaml(fragment));
}

void rewrite_rules(const audit::Job& job, const Options& options, Inputs& inputs) {
  const PipelineFile& file = inputs.pipeline_file(job.file);
  const auto rewrite = [&](const Value& rules) { return rewritten(rules, job, options); };
  if (options.mends()) {
    std::string text = fix::with_rewritten_rules(file.text, options.variables, rewrite);
    const std::string& version = options.rewrite == "keep" ? job.pipeline.version : options.from;
    const bool is_same = text == file.text;
    if (write_or_diff(job.file, std::move(text), options, inputs)) {
      tell(fmt::format("{}: the rules are now for Flink CDC {}", job.file, version));
    } else if (is_same) {
      tell(job.file + ": the rules need no rewriting");
    }
  } else {
    print(pipeline::write_route_block(pipeline::read_document(rewrite(file.rules))));
  }
}

bool mend_files(std::span<const audit::Job> jobs, const Options& options, Inputs& inputs) {
  // The audit of the result reads it again.
  if (!options.diff && !options.estate.empty() &&
      !std::filesystem::is_regular_file(options.estate)) {
    throw Error(ErrorKind::kInvalidValue, "--fix needs the estate in a file, and not in a pipe",
                "Use --diff to see the changes.");
  }
  // Several jobs can share a file, and in an upgrade it runs on today's version too.
  std::map<std::string, fix::Request> requests;
  for (const audit::Job& job : jobs) {
    fix::Request empty = {options.variables, {}, options.ignored, options.unsafe_fixes};
    if (options.key_budget) empty.key_options.budget = *options.key_budget;
    std::vector<fix::Use>& uses = requests.try_emplace(job.file, empty).first->second.uses;
    uses.push_back(
        {&version_of(job.pipeline), job.tables, true, options.check_keys ? job.source : nullptr});
    if (job.old && options.old.empty()) uses.push_back({&version_of(*job.old), job.tables, false});
  }
  bool written = false;
  for (const auto& [path, request] : requests)
    written |= apply_fixes(path, request, options, inputs);
  return written;
}

}  // namespace route_router::cli

#include "audit/load_pipeline.h"

#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "audit/audit.h"
#include "audit/findings/written_pipeline.h"
#include "base/text.h"
#include "base/yaml/editor.h"
#include "flink/pipeline/stated_version.h"
#include "flink/pipeline/yaml.h"

namespace route_router::audit {
namespace {

using Splices = std::vector<yaml::Splice>;

Error refusal(const std::string& why) {
  return {ErrorKind::kUnsupported, "no plan was written, as the load job " + why,
          "--format runbook has the steps, and the job's keys to put in by hand."};
}

// `edit(file, editor)` gives the splices.
template <typename Edit>
std::string edited(const std::string& text, const Edit& edit) {
  const WrittenPipeline file(text);
  std::optional<std::string> result;
  if (file.root().has_own_span) result = yaml::apply(text, edit(file, yaml::Editor(text)));
  if (!result) throw refusal("cannot be made from a pipeline that is a quoted string");
  return std::move(*result);
}

// Takes the members out, so that each can be added anew, whatever its value was like.
std::string without(std::string text, const Place& place) {
  while (WrittenPipeline(text).find(place).missing_steps == 0) {
    text = edited(text, [&](const WrittenPipeline& file, const yaml::Editor& editor) {
      const Written written = file.find(place);
      return Splices{editor.remove_member(*written.parent, *written.key)};
    });
  }
  return text;
}

// A fragment may lack the block.
std::string with_source_block(const std::string& text) {
  if (WrittenPipeline(text).has_only_rules()) return "source:\n  tables: none\n";
  if (WrittenPipeline(text).root().find("source") != nullptr) return text;
  return edited(text, [](const WrittenPipeline& file, const yaml::Editor& editor) {
    yaml::Splice splice = editor.add_member(file.root(), "source", "none");
    splice.text = replace_all(splice.text, "none", "{tables: none}");
    return Splices{splice};
  });
}

void set_values(const WrittenPipeline& file, const yaml::Editor& editor, const std::string& block,
                const connectors::OptionValues& values, Splices& splices) {
  for (const auto& [key, value] : values) {
    const Written written = file.find({block, {}, key});
    splices.push_back(written.missing_steps == 0
                          ? editor.set(*written.parent, *written.value, value)
                          : editor.add_member(*written.value, key, value));
  }
}

std::string with_keys(const Job& job, const migration::LoadJob& load) {
  std::string text = without(with_source_block(std::string(job.pipeline.text)), {"route"});
  text = edited(text, [&](const WrittenPipeline& file, const yaml::Editor& editor) {
    Splices splices;
    set_values(file, editor, "source", load.source, splices);
    set_values(file, editor, "sink", load.sink.values, splices);
    return splices;
  });
  text = edited(text, [&](const WrittenPipeline& file, const yaml::Editor& editor) {
    std::vector<yaml::Members> rules;
    rules.reserve(load.rules.size());
    for (const routing::RuleSpec& rule : load.rules) {
      rules.push_back({{"source-table", rule.source_table.value_or("")},
                       {"sink-table", rule.sink_table.value_or("")}});
    }
    return Splices{editor.add_list(file.root(), "route", rules)};
  });
  return pipeline::restate_version(text, job.pipeline.version);
}

}  // namespace

std::string load_pipeline(const JobResult& own, const migration::Plan& plan,
                          const migration::LoadJob& load, const Value& variables) {
  const Job& job = own.job;
  if (!load.sink.unknown.empty()) {
    throw Error(ErrorKind::kInvalidValue,
                fmt::format("no plan was written, as the value of {} is not known, and it must be "
                            "restated for the spare tables",
                            quote(load.sink.unknown.front())),
                "Give its variables with --var.");
  }
  std::string text = with_keys(job, load);
  const pipeline::RuleSet rules(pipeline::read_yaml(text, variables), job.pipeline.rules.version());
  const Job trial = {Pipeline(rules, std::nullopt, job.pipeline.version), job.tables};
  std::set<Code> known;
  for_each_finding({job.pipeline, job.tables}, [&](const Finding& finding) {
    if (finding.severity == Severity::kError) known.insert(finding.code);
  });
  // By code: sinks have other names here, and a finding on several tables may name another of them.
  for_each_finding(trial, [&](const Finding& finding) {
    if (finding.severity == Severity::kError && !known.contains(finding.code))
      throw refusal("would have an error: " + finding.message);
  });
  if (trial.pipeline.refusal ||
      !sends_as_planned({*job.tables, rules, own.routed->mode}, plan, load))
    throw refusal("would not send just the planned tables to their sinks");
  return text;
}

}  // namespace route_router::audit

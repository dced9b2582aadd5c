// What an audit is asked. Everything that these refer to must outlive the audit's result.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "audit/findings/baseline.h"
#include "audit/findings/registry.h"
#include "audit/migration/existing_tables.h"
#include "base/error.h"
#include "base/meter.h"
#include "base/value.h"
#include "flink/pipeline/rule_set.h"
#include "tables/inventory/applied_change.h"
#include "tables/inventory/expected_sinks.h"
#include "tables/inventory/inventory.h"
#include "tables/live/connection.h"
#include "tables/live/key_comparison.h"

namespace route_router::audit {

// A pipeline on one Flink CDC version.
struct Pipeline {
  // `version` is the argument that `rules` were compiled for: a version, or PIPELINE.
  Pipeline(const pipeline::RuleSet& rules, std::optional<routing::Mode> asked_mode,
           std::string_view version);

  const pipeline::Document& document() const { return rules.document(); }
  // Whether a finding may be ignored, or hidden by a baseline. While the rules are refused no error
  // may, or a pipeline that routes nothing would pass.
  bool can_leave_out(Severity severity) const { return severity != Severity::kError || !refusal; }

  const pipeline::RuleSet& rules;
  std::optional<routing::Mode> asked_mode;
  bool is_version_asked;              // an argument gave it, and not the pipeline or the default
  std::string version;                // the one in force, as the user spelled it
  std::optional<routing::Mode> mode;  // the one in force; none if the file names an unknown one
  std::optional<Error> refusal;       // why no table can be routed
  std::string sha256;
  std::string_view text;  // of its file, if it has one
};

struct Job {
  Pipeline pipeline;
  // Without tables, only the pipeline itself is checked.
  const inventory::Inventory* tables = nullptr;
  // What runs today. With this and tables, a migration is planned.
  std::optional<Pipeline> old = {};
  // In an estate every job has one, and a job that is audited by itself has none.
  std::string name = {};
  std::string file = {};
  // The server that the job reads, if the user named it.
  live::Connection* source = nullptr;
  // What ran before `old` or, without that, before `pipeline`; oldest first.
  std::vector<Pipeline> history = {};
  // With this, `tables` are those after the change, and only what it makes worse is reported.
  const inventory::AppliedChange* change = nullptr;
  std::vector<std::string> change_files = {};
};

struct Options {
  std::set<Code> ignored = {};
  Severity fail_on = Severity::kWarning;
  // The tables that the sink already has.
  const inventory::Inventory* existing = nullptr;
  migration::Extent existing_extent = migration::Extent::kPartial;
  // The checks on each job's live source.
  std::optional<live::KeyOptions> check_keys = {};
  bool check_server = false;
  const inventory::ExpectedSinks* expected = nullptr;
  // The findings that are known already: those of a baseline, and those of each job's `old`.
  const Baseline* baseline = nullptr;
  bool new_only = false;
  // False where only the findings are read, and no report.
  bool finds_destinations = true;
};

// Jobs as one JSON value, the form in which SQL gives them:
//
//   [{"name": "eu", "rules": {...}, "version": "3.6", "mode": "PIPELINE", "tables": ["a.b"],
//     "history": [{"version": "3.5", "rules": {...}, "mode": "PIPELINE"}, "3.6"]}]
//
// Only "rules" is required, and "name" if there are several jobs. One job needs no array. A job
// with "tables", ids or definitions, reads another server than those without.
//
// This owns what its jobs refer to.
class JobsFromJson {
 public:
  // `tables` and `version` are for the jobs that have none. `json` and `tables` must outlive this.
  // Throws Error, which names the job.
  JobsFromJson(const Value& json, const inventory::Inventory& tables, std::string_view version);

  std::span<const Job> jobs() const { return jobs_; }

 private:
  Job read_job(const Value& json, bool is_alone);
  Pipeline read_pipeline(const Value& json, const Value& job);
  const inventory::Inventory& read_tables(const Value& json);

  const inventory::Inventory& tables_;
  std::string_view version_;
  CompiledSizeLimit size_limit_;  // of all the rules together
  std::deque<pipeline::RuleSet> rule_sets_;
  std::deque<std::pair<const Value*, inventory::Inventory>> inventories_;
  std::vector<Job> jobs_;
};

}  // namespace route_router::audit

// Jobs as one JSON value, the form in which SQL gives them:
//
//   [{"name": "eu", "rules": {...}, "version": "3.6", "mode": "PIPELINE", "tables": ["a.b"],
//     "history": [{"version": "3.5", "rules": {...}, "mode": "PIPELINE"}, "3.6"]}]
//
// Only "rules" is required, and "name" if there are several jobs. One job needs no array. A job
// with "tables", ids or definitions, reads another server than those without.
#pragma once

#include <deque>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "audit/job.h"
#include "base/meter.h"
#include "base/value.h"

namespace route_router::audit {

// Owns what its jobs refer to.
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

// The job that fills a plan's loads: the new pipeline, run once on just their sources, with rules
// that lead to the spare tables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "audit/migration/plan.h"
#include "flink/connectors/sinks.h"
#include "flink/routing/rule.h"

namespace route_router::migration {

// What takes the place of the new pipeline's own.
struct LoadJob {
  std::vector<std::size_t> loads;  // numbers in Plan::loads()
  connectors::OptionValues source = {};
  connectors::RestatedOptions sink = {};
  std::vector<routing::RuleSpec> rules = {};
};

// None if no load runs, and more than one only if a file that Flink CDC reads cannot hold them, or
// no rules tell their tables apart. Each has been tried on the inventory. Throws Error if there is
// no such job for some load.
std::vector<LoadJob> plan_load_jobs(const Plan& plan);

// Whether the routing reads just the job's sources, and sends each once to each of its targets.
bool sends_as_planned(const inventory::RoutedTables& routing, const Plan& plan, const LoadJob& job);

// The job's keys as YAML, for a reader to put into a copy of the pipeline.
std::string write_settings(const LoadJob& job);

}  // namespace route_router::migration

// --estate: from a file that lists several jobs, with their pipelines and tables, and from the
// command's options to the jobs of an audit.
#pragma once

#include <vector>

#include "audit/job.h"
#include "cli/inputs.h"
#include "cli/options.h"

namespace route_router::cli {

struct GivenJobs {
  std::vector<audit::Job> jobs;
  const inventory::Inventory* existing = nullptr;
};

// An option takes the place of what the file says, but for --history, which is for the jobs that
// have none. Throws Error, which names the line of the estate file that led to it.
GivenJobs read_estate(const Options& options, Inputs& inputs);

}  // namespace route_router::cli

// A migration as a folder: the runbook, the load job and the scripts.
#pragma once

#include <string>
#include <vector>

#include "audit/result.h"
#include "base/value.h"

namespace route_router::output {

struct PlanFile {
  std::string path;  // within the folder
  std::string content;
  bool is_private = false;  // it has the pipeline's text, and so any password
};

// Without the files that would have nothing to do. The README comes last. `variables` are those
// that the pipelines were read with. Throws Error if a load job cannot be made.
std::vector<PlanFile> plan_files(const audit::Result& result, const Value& variables);

}  // namespace route_router::output

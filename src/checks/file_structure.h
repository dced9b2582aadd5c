// Findings on a pipeline file as a whole: blocks that are unknown, empty, repeated or missing, and
// what Flink CDC's YAML library refuses.
#pragma once

#include <vector>

#include "findings/finding.h"
#include "pipeline/document.h"
#include "routing/version.h"

namespace route_router::checks {

// Call it after check_connector_options: a block that is only misplaced is not also missing.
void check_file_structure(const pipeline::Document& document, const routing::Version& version,
                          std::vector<Finding>& findings);

}  // namespace route_router::checks

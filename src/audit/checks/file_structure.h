// Findings on a pipeline file as a whole: blocks that are unknown, empty, repeated or missing, and
// what Flink CDC's YAML library refuses.
#pragma once

#include <vector>

#include "audit/findings/finding.h"
#include "flink/pipeline/document.h"
#include "flink/version.h"

namespace route_router::checks {

// Call it after check_connector_options: a block that is only misplaced is not also missing.
void check_file_structure(const pipeline::Document& document, const Version& version,
                          std::vector<Finding>& findings);

}  // namespace route_router::checks

// Findings on the `source:`, `sink:` and `pipeline:` blocks: the connectors' types, and each option
// against the rows of flink/connectors/options.h.
#pragma once

#include <vector>

#include "audit/findings/finding.h"
#include "flink/pipeline/document.h"
#include "flink/version.h"

namespace route_router::checks {

void check_connector_options(const pipeline::Document& document, const Version& version,
                             std::vector<Finding>& findings);

}  // namespace route_router::checks

// Findings on how a pipeline's transforms, functions and models are written: their shapes and keys.
// What a transform means is judged elsewhere.
#pragma once

#include <vector>

#include "audit/findings/finding.h"
#include "flink/pipeline/document.h"
#include "flink/version.h"

namespace route_router::checks {

void check_item_lists(const pipeline::Document& document, const Version& version,
                      std::vector<Finding>& findings);

}  // namespace route_router::checks

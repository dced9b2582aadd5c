// What a report hashes to name a pipeline.
#pragma once

#include <string>

#include "flink/pipeline/document.h"

namespace route_router::pipeline {

// All that an audit reads of a pipeline, in one fixed spelling. Layout, comments, line numbers and
// the values that are not kept, credentials among them, leave no trace in it. Nor does the stated
// version: a report names the version beside the hash, wherever it came from.
std::string canonical_text(const Document& document);

}  // namespace route_router::pipeline

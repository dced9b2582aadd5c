// What a report hashes to name a pipeline.
#pragma once

#include <string>

#include "pipeline/document.h"

namespace route_router::pipeline {

// The rules, the route mode and the options that bear on routing, in one fixed spelling. Layout,
// comments, line numbers and credentials leave no trace in it.
std::string canonical_text(const pipeline::Document& document);

}  // namespace route_router::pipeline

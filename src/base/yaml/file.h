// Finds the pipeline in a file: its first document, or the one that a Kubernetes ConfigMap holds.
#pragma once

#include <string_view>

#include "base/yaml/tree.h"

namespace route_router::yaml {

// Lines and `chars` are those of `file`, and `comments` those of all its documents. Scalars have
// their variables masked (variables.h). Throws Error.
Document find_pipeline(std::string_view file);

}  // namespace route_router::yaml

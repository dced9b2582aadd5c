// Finds the pipeline in a file: its first document, or the one that a Kubernetes ConfigMap holds.
#pragma once

#include <cstddef>
#include <string_view>

#include "base/yaml/tree.h"

namespace route_router::yaml {

// Lines and `chars` are those of `file`, and `comments` those of all its documents. Scalars have
// their variables masked (variables.h). Throws Error.
Document find_pipeline(std::string_view file);

// The first LF or CR from `at` on, or the end of the file; and where the line after it starts.
std::size_t end_of_line(std::string_view file, std::size_t at);
std::size_t start_of_next_line(std::string_view file, std::size_t at);

}  // namespace route_router::yaml

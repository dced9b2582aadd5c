// From a pipeline file to the `rules` value that read_document takes, and from rules back to YAML.
#pragma once

#include <string>
#include <string_view>

#include "base/value.h"
#include "flink/pipeline/document.h"

namespace route_router::pipeline {

// `variables` is an object whose scalar members fill in `${NAME}`. Throws Error.
Value read_yaml(std::string_view yaml, const Value& variables);

// The `route:` block, which Flink and read_yaml read back as these rules, whatever their text.
// It has no `pipeline:` block: pasted beside the file's own, the later would replace the earlier.
// A mode is named in a comment instead, and a stated version in its own. Unknown keys are left out.
// Throws Error for a fatal fault, a malformed rule or an unknown version.
std::string write_route_block(const Document& document);

}  // namespace route_router::pipeline

// A pipeline file to the value that read_document takes.
#pragma once

#include <string_view>

#include "base/value.h"

namespace route_router::pipeline {

// `variables` is an object whose scalar members fill in `${NAME}`. Throws Error.
Value read_yaml(std::string_view yaml, const Value& variables);

}  // namespace route_router::pipeline

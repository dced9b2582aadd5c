// The functions and casts that a transform may use. Flink CDC turns a call into one of a Java
// method (JaninoCompiler, SystemFunctionUtils), so any other stops the job, however usual it is in
// SQL.
#pragma once

#include <optional>
#include <string_view>

#include "flink/pipeline/document.h"
#include "flink/version.h"

namespace route_router::pipeline {

// The first release with this function or operator, named as in Expression::text, or "CAST".
std::optional<Release> first_release_with(std::string_view call);

// Whether CAST takes the type, given in upper case and with or without its size.
bool is_cast_type(std::string_view type);

// Whether the file shows all that the job can call. A fragment may leave out the user-defined
// functions, and a vendor's connector may come with a Flink CDC that has more built in.
bool shows_all_functions(const Document& document);

}  // namespace route_router::pipeline

// --suggest: prints the routes and transforms for a source's tables.
#pragma once

#include <string>
#include <vector>

#include "cli/options.h"

namespace route_router::cli {

// For options with --suggest or --sink-database, whose one operand is the tables. Throws Error.
Options with_suggest_operands(Options options, const std::vector<std::string>& operands);

// Returns the exit status.
int print_suggestion(const Options& options);

}  // namespace route_router::cli

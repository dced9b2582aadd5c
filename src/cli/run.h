// One run of the command: from its options to the core, and from the result to the output.
#pragma once

#include "cli/options.h"

namespace route_router::cli {

// Returns the exit status. Throws Error if the command cannot do its work.
int run(const Options& options);

}  // namespace route_router::cli

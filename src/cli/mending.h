// --suggest, --rewrite, --fix and --diff: the options that make new text for a pipeline file.
#pragma once

#include <span>

#include "audit/job.h"
#include "cli/inputs.h"
#include "cli/options.h"

namespace route_router::cli {

// Prints the routes and transforms for a source's tables.
void print_suggestion(const Options& options, Inputs& inputs);

// Makes the rules that do on one version what the job's do on the other. With neither --fix nor
// --diff, they are printed as a `route:` block.
void rewrite_rules(const audit::Job& job, const Options& options, Inputs& inputs);

// Mends each job's file, or with --diff prints how. True if a file and its text in `inputs` have
// changed: the jobs must then be read again.
bool mend_files(std::span<const audit::Job> jobs, const Options& options, Inputs& inputs);

}  // namespace route_router::cli

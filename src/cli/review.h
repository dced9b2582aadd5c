// The command in a pull request: writing a baseline, and the formats that annotate the file.
#pragma once

#include <string>

#include "audit/result.h"
#include "cli/options.h"

namespace route_router::cli {

// Does what --write-baseline asks, after which the result is no failure.
void record_baseline(const Options& options, audit::Result& result);

// False if the format is not text, github, gitlab or sarif.
bool write_annotations(const std::string& format, audit::Result& result);

// On standard error, for the formats that have no room for it.
void tell_of_gone_entries(const std::string& format, const audit::Result& result);

}  // namespace route_router::cli

// The formats that show each finding at its place in the pipeline file. In these, a table that
// moves is a finding too.
#pragma once

#include "audit/result.h"
#include "output/formats.h"

namespace route_router::output {

// For a terminal. The last line is the verdict.
void write_text(const audit::Result& result, const Write& write, bool in_colour);

// These three take each job's `file` for its path from the top of the repository.
void write_github(const audit::Result& result, const Write& write);
void write_gitlab(const audit::Result& result, const Write& write);
void write_sarif(const audit::Result& result, const Write& write);

}  // namespace route_router::output

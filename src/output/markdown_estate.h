// The parts of a Markdown report on several jobs, and on the state of the sinks.
#pragma once

#include <string>

#include "audit/result.h"

namespace route_router::output {

// A row for each job: its file, version and tables, and how many findings it has.
std::string jobs_table(const audit::Result& result);

// "The sinks as they are": how many have each state, and those that need a look, by what to do.
// Empty unless there is a history, or a list of existing tables outside a migration.
std::string reconciliation_section(const audit::Result& result);

}  // namespace route_router::output

// The parts of a Markdown report on where a job's tables go, or which of them move.
#pragma once

#include <string>

#include "audit/result.h"

namespace route_router::output {

// Every table, counted once by what becomes of it.
std::string table_counts(const audit::JobResult& result);

// "Where the tables go" or "What moves".
std::string destinations_section(const audit::JobResult& result);

}  // namespace route_router::output

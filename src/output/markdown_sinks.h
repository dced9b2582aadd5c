// The report's section on sinks that several tables share: their columns and key, and the shards
// that differ.
#pragma once

#include <string>

#include "audit/result.h"

namespace route_router::output {

// Empty without definitions, or if no sink is shared.
std::string shared_sinks_section(const audit::JobResult& job);

}  // namespace route_router::output

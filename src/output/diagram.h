// The Mermaid diagram of a report: table families on the left, their sinks on the right, and in a
// migration today's sinks between them.
#pragma once

#include <span>
#include <string>

#include "audit/destinations.h"

namespace route_router::output {

// Of the largest destinations only.
std::string diagram(std::span<const audit::Destination> destinations);

}  // namespace route_router::output

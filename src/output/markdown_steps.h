// The steps of a migration in a Markdown report.
#pragma once

#include <string>

#include "migration/plan.h"
#include "output/markdown_blocks.h"

namespace route_router::output {

// Lines for the top of the report: how many steps, the savepoint, stale data.
Pieces steps_summary(const migration::Plan& plan);

// The first steps of each action.
std::string steps_section(const migration::Plan& plan);

}  // namespace route_router::output

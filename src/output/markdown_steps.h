// The steps of a migration in Markdown, from stopping the job to retiring the old tables. There is
// one for each destination.
#pragma once

#include <functional>
#include <string>

#include "audit/migration/plan.h"
#include "output/markdown_blocks.h"

namespace route_router::output {

// Lines for the top of a report or a runbook: how many steps, the savepoint, stale data.
Pieces steps_summary(const migration::Plan& plan);

// For a report: the first steps of each kind. What it shows can be run without the rest. Empty if
// there is nothing to do.
std::string steps_section(const migration::Plan& plan);

// For a runbook: every step, a section at a time.
void for_each_step_section(const migration::Plan& plan,
                           const std::function<void(const std::string&)>& put);

}  // namespace route_router::output

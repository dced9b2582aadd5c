// The steps of a migration in Markdown, from stopping the job to retiring the old tables. A report
// shows the first of each kind, and write_runbook (formats.h) shows them all.
#pragma once

#include <string>

#include "audit/migration/plan.h"
#include "output/markdown.h"

namespace route_router::output {

// Lines for the top of a report or a runbook: how many steps, the savepoint, stale data.
Pieces steps_summary(const migration::Plan& plan);

// For a report: the first steps of each kind. What it shows can be run without the rest. Empty if
// there is nothing to do.
std::string steps_section(const migration::Plan& plan);

}  // namespace route_router::output

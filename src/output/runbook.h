// The steps of a migration in Markdown, from stopping the job to dropping the old tables. A report,
// a runbook (formats.h) and the README of a plan's folder have the same steps. They differ in how
// much of the scripts they show.
#pragma once

#include <cstddef>
#include <string>

#include "audit/result.h"
#include "output/formats.h"

namespace route_router::output {

// For a report. Empty if there is nothing to do.
std::string steps_section(const audit::JobResult& job);

// The runbook beside the files that plan_files.h gives.
void write_plan_readme(const audit::Result& result, const Write& write);

// Where that job's files are: empty, or "job-2/" in an estate.
std::string folder_of_job(const audit::Result& result, std::size_t job);
// "load.yaml", and then "load-2.yaml". `number` is from 0.
std::string load_file_name(std::size_t number);

}  // namespace route_router::output

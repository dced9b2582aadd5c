// A load job as a file to run: the new pipeline's own text, with the job's keys put in.
#pragma once

#include <string>

#include "audit/migration/load_job.h"
#include "audit/result.h"
#include "base/value.h"

namespace route_router::audit {

// `own` has a migration, and its pipeline a text that was read with `variables`. The result has
// been audited: it has no error that the pipeline lacks, and sends just the planned tables to their
// targets. Throws Error otherwise.
std::string load_pipeline(const JobResult& own, const migration::Plan& plan,
                          const migration::LoadJob& load, const Value& variables);

}  // namespace route_router::audit

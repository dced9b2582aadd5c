// The one audit behind the command and the SQL reports: jobs and their tables in, a Result out.
#pragma once

#include <span>

#include "audit/job.h"
#include "audit/result.h"

namespace route_router::audit {

// What is wrong with a pipeline is a finding. Throws Error only past a limit, and for a migration
// from a pipeline that could not have run.
Result run(std::span<const Job> jobs, const Options& options);

// The findings that run() lists for this job alone, one by one and without keeping them. `options`
// may ask for checks on a live source; no finding is left out as ignored or known.
void for_each_finding(const Job& job, const Report& report, const Options& options = {});
// The errors of the pipeline itself, and then the findings on sinks that tables share. The job must
// have tables.
void for_each_merge_finding(const Job& job, const Report& report);

// Only the state of each sink: the result has a reconciliation, and no findings or verdict. Also
// throws Error for a pipeline that is refused. Every job must have tables.
Result reconcile(std::span<const Job> jobs, const Options& options);

}  // namespace route_router::audit

// The findings on migration files, each at the statement that causes it.
#pragma once

#include "audit/findings/finding.h"
#include "audit/job.h"
#include "tables/inventory/applied_change.h"

namespace route_router::audit {

// The statements that were not read or checked, what the running job does with the others, and what
// they make worse as a whole. The pipeline must not be refused.
void check_change(const Pipeline& pipeline, const inventory::AppliedChange& change,
                  const Report& report);

}  // namespace route_router::audit

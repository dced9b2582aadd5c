// What even a clean verdict does not promise. A check that more input would allow is a finding
// instead (audit/checks/not_checked.h).
#pragma once

#include <string>
#include <vector>

#include "audit/result.h"

namespace route_router::audit {

std::vector<std::string> list_unchecked(const JobResult& result, const Options& options);

}  // namespace route_router::audit

// The checks that an audit did not make, and so what its verdict does not promise.
#pragma once

#include <string>
#include <vector>

#include "audit/result.h"

namespace route_router::audit {

std::vector<std::string> list_unchecked(const JobResult& result, const Options& options);

}  // namespace route_router::audit

// The report's section on real key values.
#pragma once

#include <string>

#include "audit/result.h"

namespace route_router::output {

// Of all the jobs. Empty unless they were compared.
std::string keys_section(const audit::Result& result);

}  // namespace route_router::output

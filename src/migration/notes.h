// The words that tell an operator how to take a step, and what to check first.
#pragma once

#include <optional>
#include <string>

#include "migration/step.h"

namespace route_router::migration {

// `error` is why one of the step's tables cannot be routed.
std::string note_for(const Step& step, const std::optional<std::string>& error);

}  // namespace route_router::migration

// The words that tell an operator how to take a step, and what to check first.
#pragma once

#include <string>

#include "audit/migration/change.h"

#include "audit/migration/step.h"

namespace route_router::migration {

std::string note_for(const Step& step, const Change& change);

// A sentence and a space; empty for no obstacle.
const char* why_no_rename(Obstacle obstacle);

}  // namespace route_router::migration

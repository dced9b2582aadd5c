// Which renames are safe, and in what order all steps are taken. A name is live from the start if
// the old pipeline writes it, another job does, or the user lists it, and stays so unless it is
// renamed away. It is not if a complete list lacks it.
#pragma once

#include <vector>

#include "audit/migration/change.h"
#include "audit/migration/pairs.h"
#include "audit/migration/sink_index.h"
#include "audit/migration/spare_names.h"
#include "audit/migration/step.h"

namespace route_router::migration {

// A step for each pair that has an action, and two for a rename by way of a spare name. The steps
// point into `pairs` and `spare_names`.
std::vector<Step> schedule(const Change& change, const Pairs& pairs, const SinkIndex& sinks,
                           SpareNames& spare_names);

}  // namespace route_router::migration

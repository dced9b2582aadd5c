// The checks on columns and keys, for the sinks that several jobs write.
#pragma once

#include <span>
#include <vector>

#include "audit/estate/shared_sinks.h"
#include "audit/result.h"
#include "tables/live/key_outcome.h"

namespace route_router::audit {

// Reports what shows only when the jobs' tables are taken together. Returns what the real key
// values of these sinks show, if that was asked for; it takes the place of each job's own outcome
// for them.
std::vector<live::KeyOutcome> check_shared_merges(const estate::Estate& estate,
                                                  std::span<const estate::SharedSink> sinks,
                                                  Result& result, const estate::JobReport& report);

}  // namespace route_router::audit

// Whether the new job can start from the old one's savepoint, and what it costs to start without.
// The outcomes are those of real jobs on 3.2 to 3.7.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "audit/migration/change.h"
#include "flink/version.h"

namespace route_router::migration {

constexpr bool can_restore(Restore restore) { return restore <= Restore::kSwitchesSilently; }

// These give sentences that name no table; empty where there is nothing to say.
std::string restore_advice(Restore restore, const Version& version);
// What the new pipeline reads again, or skips, if it starts without state.
std::string_view restart_cost(const Change& change);
// How to start without state, and still miss no change.
std::string_view restart_advice(const Change& change);

}  // namespace route_router::migration

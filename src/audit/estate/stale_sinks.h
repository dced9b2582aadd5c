// What to say, and what to do, about a sink's state.
#pragma once

#include <string>

#include "audit/estate/reconciliation.h"

namespace route_router::estate {

// Sentences that name no table, so that a report can print them once for all the sinks that have
// them. Empty for a live sink that is in order.
std::string advice_for(const ReconciledSink& sink);

// `stale_sink`, if the sink is abandoned or has frozen or gap sources.
void check_stale(const ReconciledSink& sink, const JobReport& report);

}  // namespace route_router::estate

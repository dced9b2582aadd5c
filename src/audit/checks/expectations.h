// unexpected_sink: a table does not go where the user has said that it must.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "audit/findings/finding.h"
#include "tables/inventory/expected_sinks.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::checks {

// The sinks that all the jobs together give a listed table must be the listed ones. `report` gets
// the number of the job to blame. There is at least one job.
void check_expectations(const inventory::ExpectedSinks& expected,
                        std::span<const inventory::RoutedTables* const> jobs,
                        const std::function<void(std::size_t job, const Finding&)>& report);

}  // namespace route_router::checks

// Whether a rule gives some table different sinks on 3.6 and 3.7, letter case aside.
#pragma once

#include <cstddef>
#include <vector>

#include "automaton/budget.h"
#include "findings/finding.h"
#include "routing/router.h"

namespace route_router::checks {

// Appends suffix_leak, unproven, or nothing. Throws OutOfBudget.
void prove_leak(const routing::Router& router, std::size_t rule, automaton::Budget& budget,
                std::vector<Finding>& findings);

}  // namespace route_router::checks

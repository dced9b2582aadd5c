// The findings that are proved for every valid table id: suffix_leak, overlap and shadowed, and
// unproven where one of them could not be decided. docs/flink-cdc.md has the method.
#pragma once

#include <vector>

#include "audit/findings/finding.h"
#include "flink/routing/router.h"

namespace route_router::checks {

// Appends them in rule order. `mode` is the one in force. Refused rules are passed over.
void prove_rules(const routing::Router& router, routing::Mode mode, std::vector<Finding>& findings);

}  // namespace route_router::checks

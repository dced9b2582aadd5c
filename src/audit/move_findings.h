// A migration's moves as findings with the code table_moves. A result does not list them so, as
// reports have better ways to show them; annotations and baselines need each on its own.
#pragma once

#include "audit/findings/finding.h"
#include "audit/result.h"

namespace route_router::audit {

// Those that count as warnings: not ignored, and not in a baseline.
FindingList list_moves(const Result& result);

}  // namespace route_router::audit

// What each rule does with one table, and why a rule that nearly matches does not.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "flink/routing/router.h"

namespace route_router::routing {

enum class Outcome { kApplied, kSkipped, kNoMatch, kError };

struct Explanation {
  Outcome outcome = Outcome::kNoMatch;
  std::optional<std::string> sink;  // if applied
  std::optional<std::string> reason;
};

// One entry for each rule. The router must have no faults.
std::vector<Explanation> explain(const Router& router, const TableId& id, Mode mode);

// Why a pattern that does not match the id nearly does: letter case, a reversed dot, or the number
// of parts.
std::optional<std::string> near_miss(std::string_view typed, const TablePattern& pattern,
                                     const Version& version, const TableId& id);

}  // namespace route_router::routing

// The finding for a question that was left open.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "audit/findings/finding.h"

namespace route_router::checks {

enum class Question { kLeak, kOverlap, kShadowed };

// Besides these, a reason is a construct that the automata relax, as in "a lookaround".
inline constexpr std::string_view kOverBudget = "budget";
inline constexpr std::string_view kNoWitness = "no witness";

Finding unproven(Question question, std::size_t rule, std::string_view reason,
                 std::optional<std::size_t> other_rule = {});

}  // namespace route_router::checks

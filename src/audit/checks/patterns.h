// The common mistakes in one table pattern, be it a route's, a transform's or the source's.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "audit/findings/finding.h"
#include "flink/routing/respell.h"
#include "flink/version.h"

namespace route_router::checks {

struct PatternOption {
  std::string_view key;
  std::string_view typed;
  Version version;  // as it reads this option
  routing::PartCount parts;
  std::optional<std::size_t> rule = {};  // whose option it is; unset for the source's
};

// `refusal` is what the version has against the pattern. It is always reported, under the most
// exact code.
void check_pattern(const PatternOption& option, const std::optional<Error>& refusal,
                   const Report& report);

// The first `${NAME}` or `{{ name }}`, or else nothing.
std::string_view find_variable(std::string_view text);
Finding unfilled_variable(std::string_view key, std::string_view variable);

}  // namespace route_router::checks

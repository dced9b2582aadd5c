// Whether a table takes every rule that matches it, or only the first.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "flink/version.h"

namespace route_router::routing {

// Reads the `mode` argument; nothing for PIPELINE. Throws Error.
std::optional<Mode> parse_mode_argument(std::string_view text);

// The mode in force, given the argument and the pipeline's `route-mode`. Throws Error.
Mode effective_mode(std::optional<Mode> argument, const std::optional<std::string>& route_mode,
                    const Version& version);

constexpr std::string_view name_of(Mode mode) {
  return mode == Mode::kAllMatch ? "ALL_MATCH" : "FIRST_MATCH";
}

}  // namespace route_router::routing

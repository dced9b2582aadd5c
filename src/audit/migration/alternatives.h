// Ways to upgrade with fewer moves: rewritten rules, or another version.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "audit/migration/change.h"

namespace route_router::migration {

struct Alternatives {
  // The moves that faults of the new version cause, and those faults.
  std::size_t faulty_moves = 0;
  Causes faults = 0;
  // The moves that remain if the rules are rewritten to keep today's sinks. Unset unless such rules
  // were found, and they leave fewer.
  std::optional<std::size_t> moves_after_rewrite = {};
  // Those in the direction of the change on which no table moves.
  std::vector<std::string_view> calm_versions = {};
};

// None unless the version changes and tables move.
Alternatives find_alternatives(const Change& change, std::span<const Move> moves);

}  // namespace route_router::migration

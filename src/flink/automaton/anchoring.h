// Patterns whose anchors alone rule out a suffix leak, whatever else they hold and whatever the
// sink.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "regex/tree.h"

namespace route_router::automaton {

// True if, in an id that the pattern matches whole, a search finds that match and no other.
bool is_anchored(const regex::Node& root);

// `typed`, a source-table, with anchors added so that it cannot leak. It matches the same ids, with
// the same groups, and a list stays a list. It also starts with (?i) where that
// matters, and so routes on 3.6 and 3.7 as `typed` does on 3.7. Nothing if 3.6 refuses either.
std::optional<std::string> anchored_pattern(std::string_view typed);

}  // namespace route_router::automaton

// Rules that do on one version what others do on another.
#pragma once

#include <optional>

#include "audit/migration/change.h"
#include "base/value.h"

namespace route_router::migration {

// `rules` with its routes changed so that, on `run` and under the same `mode` argument, each table
// gets the sinks that it has in `like`, which `rules` routed on another version. The
// result has been checked on every table. If `rules` state a version, it states `run`. Throws Error
// if none is found.
Value rewrite(const Value& rules, const inventory::RoutedTables& like, const Version& run,
              std::optional<routing::Mode> mode);

}  // namespace route_router::migration

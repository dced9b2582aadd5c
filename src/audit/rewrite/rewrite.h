// Rewrites route rules so that they do on one Flink CDC version what they do on another. Each rule
// is replaced by the most general proposal that routes the inventory as before.
#pragma once

#include <optional>

#include "base/value.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::rewrite {

// `rules` with its routes changed so that, on `run` and under the same `mode` argument, each table
// gets the sinks that it has in `like`, which `rules` routed on another version. The
// result has been checked on every table. If `rules` state a version, it states `run`. Throws Error
// if none is found.
Value for_version(const Value& rules, const inventory::RoutedTables& like, const Version& run,
                  std::optional<routing::Mode> mode);

}  // namespace route_router::rewrite

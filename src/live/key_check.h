// The check on real key values: for each sink that several tables share, whether their rows would
// overwrite each other there. It needs no more than SELECT, and reads one snapshot.
#pragma once

#include <vector>

#include "inventory/routed_tables.h"
#include "live/connection.h"
#include "live/key_comparison.h"
#include "live/key_outcome.h"

namespace route_router::live {

// In the order of the sinks' bytes. The inventory says which tables there are; their definitions
// are the server's, whatever the inventory has. Throws Error if the connection fails.
std::vector<KeyOutcome> check_keys(Connection& connection, const inventory::RoutedTables& routed,
                                   const KeyOptions& options);

}  // namespace route_router::live

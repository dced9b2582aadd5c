// The check on real key values: whether rows would overwrite each other in a sink that several
// tables share, or whose one table gets another key from a transform.
//
// For each such sink it works out the key, where each table gets the values of that key, and which
// values the merge of types makes equal. key_comparison.h then reads them. All this needs no more
// than SELECT, and reads one snapshot.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tables/inventory/routed_tables.h"
#include "tables/live/connection.h"
#include "tables/live/key_comparison.h"

namespace route_router::live {

// In the order of the sinks' bytes. The inventory says which tables there are; their definitions
// are the server's, whatever the inventory has. Throws Error if the connection fails.
std::vector<KeyOutcome> check_keys(Connection& connection, const inventory::RoutedTables& routed,
                                   const KeyOptions& options);

struct KeyedJob {
  std::string_view name;
  const inventory::RoutedTables* routed;
  Connection* server;  // null if none was given
};

struct JobDelivery {
  std::uint32_t job;
  inventory::Delivery delivery;
};

// The same for sinks whose tables come from several jobs, and perhaps servers: an outcome for each
// of `sinks`, in their order. Each server is read in a snapshot of its own.
std::vector<KeyOutcome> check_keys_across(std::span<const KeyedJob> jobs,
                                          std::span<const std::vector<JobDelivery>> sinks,
                                          const KeyOptions& options);

}  // namespace route_router::live

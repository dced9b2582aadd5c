// Any number of tables, folded into the few destinations that most of them reach. A destination is
// a family of sinks, or has a label such as "No longer read".
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "audit/migration/causes.h"
#include "tables/inventory/routed_tables.h"
#include "tables/inventory/tally.h"

namespace route_router::audit {

// Rules from 0, and none for the tables that no rule routes.
using RuleNumbers = std::set<std::optional<std::uint32_t>>;

struct Destination {
  std::string_view label;  // if set, it stands in place of `sinks`
  bool is_rest = false;    // all the destinations that are not listed
  std::size_t tables = 0;
  std::vector<inventory::Family> sources;
  std::vector<inventory::Family> sinks;
  RuleNumbers rules;
  std::vector<std::size_t> examples;  // tables
  // These are for tables that move.
  std::vector<inventory::Family> old_sinks;
  RuleNumbers old_rules;
  migration::Causes causes = 0;
};

// Both give the largest destinations, and then all the others as one.
std::vector<Destination> plan_destinations(const inventory::RoutedTables& routed);
// A table that moves flows to the sinks that it gains. If it gains none, it flows to a label.
std::vector<Destination> move_destinations(const migration::Change& change,
                                           std::span<const migration::Move> moves);

}  // namespace route_router::audit

// A pipeline before and after an upgrade, a change of rules, or both: which tables move, and why.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/migration/existing_tables.h"
#include "audit/migration/transform_changes.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::migration {

// One inventory, routed by rules that have passed their checks.
struct Change {
  // Whether the table's sinks differ, order aside and repeats counted. All failures are alike.
  bool moves(std::size_t table) const;
  // Why the table fails, and on which side.
  std::optional<std::string> error(std::size_t table) const;
  // The sink that holds the tables: the new pipeline's, or the old one's if the new names no type.
  const std::optional<connectors::Connector>& sink() const;
  // Whether both sides name a type of sink, and not the same.
  bool changes_sink_type() const;
  // Reads a list of the tables of sink(), for these two routings. Null is no list.
  ExistingTables existing(const inventory::Inventory* list, Extent extent) const;

  const inventory::RoutedTables& before;
  const inventory::RoutedTables& after;
  const TransformChanges* transforms = nullptr;  // only a Plan needs them
};

// In rule order. Nothing if the table fails.
std::optional<std::vector<std::string_view>> sinks_of(const inventory::RoutedTables& side,
                                                      std::size_t table);

inline const Version& version_of(const inventory::RoutedTables& side) {
  return side.rules.version();
}

// A cause is shown by experiment: the table is routed again with one factor taken from the other
// side, and its sinks change.
struct Cause {
  std::string_view name;
  std::string_view meaning;
};

// A set of causes, a bit for each.
using Causes = unsigned;

// In a fixed order.
std::vector<Cause> list_causes(Causes causes);
std::vector<std::string_view> names_of(Causes causes);

// Those that are faults of this version: the suffix leak, and that letter case matters.
Causes faults_of(const Version& version);

struct Move {
  std::uint32_t table;
  Causes causes;  // at least one
};

// In the order of the tables.
std::vector<Move> find_moves(const Change& change);

}  // namespace route_router::migration

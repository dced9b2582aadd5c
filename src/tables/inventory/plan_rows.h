// Routed tables as the rows of route_plan.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "tables/inventory/routed_tables.h"

namespace route_router::inventory {

struct PlanRow {
  std::string_view source_table;
  std::string_view status;
  std::optional<std::size_t> rule_no = {};  // from 1
  std::optional<std::string_view> sink_table = {};
  std::optional<std::string_view> description = {};
  std::optional<std::string_view> error = {};
};

// A row for each delivery, and one for each table that has none.
void for_each_plan_row(const RoutedTables& routed,
                       const std::function<void(const PlanRow&)>& visit);

}  // namespace route_router::inventory

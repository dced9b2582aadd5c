// The deliveries that can meet another downstream. Most inventories have few, so the groupings in
// SQL that judge them need not see the rest.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "pipeline/placement.h"

namespace route_router::checks {

struct SharedDelivery {
  std::string_view table;
  const pipeline::Delivery& delivery;
  // Stands for the sink's name downstream, letter case aside.
  std::string_view name;
  // How many of the sink's tables this one stands for.
  std::size_t stands_for;
};

// Visits, in the order of the ids, the deliveries to a `name` that another one has too. A table
// that reaches one sink twice is visited once for it.
//
// Unless `with_shards`, a sink's routed tables count as one delivery, that of the first. If they
// are of several families, the first that differs from it is a second. A family is a table's own
// name, without letter case, numbers and a "_" or "-" before them.
void for_each_shared_delivery(std::span<const std::string_view> ids, const pipeline::RuleSet& rules,
                              routing::Mode mode, bool with_shards,
                              const std::function<void(const SharedDelivery&)>& visit);

}  // namespace route_router::checks

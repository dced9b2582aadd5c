// Whether the tables that rules send to one sink look like shards of one table. Only their names,
// and the names of the tables beside them, are known here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/groups.h"
#include "base/text_pool.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::checks {

struct UnlikePair {
  enum class Reason : std::uint8_t {
    kOtherName,           // `lead_source` beside `lead`
    kStray,               // `orders_1_20240101` beside `orders_1` to `orders_8`
    kUnrelatedDatabases,  // `billing.users` beside `crm.users`, and little else in common
  };

  Reason reason;
  const inventory::Delivery* odd;
  const inventory::Delivery* usual;
};

class UnlikeTables {
 public:
  using Deliveries = std::span<const inventory::Delivery* const>;

  explicit UnlikeTables(const inventory::RoutedTables& routed) : routed_(routed) {}

  // The first sign that the deliveries to one sink, which are two or more, do not belong together.
  std::optional<UnlikePair> find(Deliveries deliveries);

 private:
  std::optional<UnlikePair> find_other_name(Deliveries deliveries) const;
  std::optional<UnlikePair> find_stray(Deliveries deliveries) const;
  std::optional<UnlikePair> find_unrelated(Deliveries deliveries);
  void list_databases();
  bool are_related(std::uint32_t larger, std::uint32_t smaller);

  const inventory::RoutedTables& routed_;
  // Built on first use. Databases of one stem count as one.
  std::vector<std::uint32_t> database_of_;  // by table
  Groups<std::uint32_t> stems_in_;          // by database: the stems of its tables, sorted
  TextPool compared_;                       // pairs of databases
  std::vector<bool> related_;               // in step with `compared_`
};

}  // namespace route_router::checks

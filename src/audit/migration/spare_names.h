// Ids for tables that exist only during a migration. Each is in the database of the table that it
// stands in for, is short and plain enough for any sink, and is not the name of a known table.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/text_pool.h"

namespace route_router::migration {

class SpareNames {
 public:
  // Each of several jobs has a number from 1, which keeps their names apart: "route_job2_spare_1".
  explicit SpareNames(std::size_t job_number = 0);

  // Keeps clear of this table's name, in every database.
  void avoid(std::string_view downstream_key);

  // "ods.route_spare_1", and so on. The text lasts as long as this.
  std::string_view for_cycle(std::string_view id);
  // "ods.route_load_3_orders": the same for the same arguments, and another for another number.
  std::string for_table(std::string_view id, std::string_view purpose, std::size_t number) const;

 private:
  std::string prefix_;
  TextPool taken_;
  TextArena cycle_names_;
  std::size_t cycles_ = 0;
};

}  // namespace route_router::migration

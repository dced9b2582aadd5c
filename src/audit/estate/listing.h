// The user's list of the tables that the sink has. It describes one system, and the jobs of an
// estate may write to several.
#pragma once

#include "audit/estate/estate.h"
#include "audit/migration/existing_tables.h"
#include "tables/inventory/inventory.h"

namespace route_router::estate {

class Listing {
 public:
  // `list` may be null. Where the jobs' sinks are plainly different systems, it is taken for that
  // of the job whose sinks it has most of. Throws Error as ExistingTables does.
  Listing(const Estate& estate, const inventory::Inventory* list, migration::Extent extent);

  bool describes(const Period& period) const {
    return system_ != nullptr && !estate_.are_different_systems(*system_, period);
  }
  bool describes_job(std::size_t job) const;
  // Only if it describes some period.
  const Period& system() const { return *system_; }
  const migration::ExistingTables& tables() const { return tables_; }

 private:
  const Estate& estate_;
  const Period* system_ = nullptr;
  migration::ExistingTables tables_;
};

}  // namespace route_router::estate

// The sinks as they are today: what the jobs write, what they wrote before, and what the user's
// list has. In a migration, today is the old side.
//
// Every period is taken to have had today's source tables, and no table to have been renamed or
// loaded again in between.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/estate/estate.h"
#include "audit/migration/existing_tables.h"
#include "tables/inventory/inventory.h"

namespace route_router::estate {

// The user's list of the tables that the sink has. It describes one system, and the jobs of an
// estate may write to several.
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

enum class SinkState : std::uint8_t {
  kLive,
  kMissing,    // written today, and the list lacks it
  kAbandoned,  // written only in the past
  kForeign,    // listed, and never written by these jobs
};

constexpr std::string_view name_of(SinkState state) {
  constexpr std::string_view kNames[] = {"live", "missing", "abandoned", "foreign"};
  return kNames[static_cast<int>(state)];
}

struct ReconciledSink {
  bool is_stale() const { return !frozen_sources.empty() || !gap_sources.empty(); }

  std::string_view sink_table;
  SinkState state = SinkState::kLive;
  // Both in the order of their bytes. Frozen tables once wrote here and do not today. Those with a
  // gap write here today, and in some earlier period were read and went only elsewhere.
  std::vector<std::string_view> frozen_sources = {};
  std::vector<std::string_view> gap_sources = {};
  // Those that write it or, if it is abandoned, wrote it.
  std::vector<std::string_view> jobs = {};

  // Whom a finding is about: the job of a table with a gap or else the first of `jobs`, and the
  // rule of its audited pipeline that leads here.
  std::uint32_t job = 0;
  std::optional<std::uint32_t> rule = {};
  // Another sink in use differs only in letter case, and no list shows them to be two tables.
  bool may_be_in_use = false;
  bool awaits_migration = false;  // the planned routing gives it other tables than today's
};

// In the order of the sinks' bytes. A past sink that the list lacks was dropped, and is left out.
// Every job must have a routing for today.
std::vector<ReconciledSink> reconcile(const Estate& estate, const Listing& listing);

// What to do about the sink. It names no table, so that a report can print it once for many
// sinks. Empty for a live sink that is in order.
std::string advice_for(const ReconciledSink& sink);

}  // namespace route_router::estate

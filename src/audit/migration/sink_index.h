// The names that a migration meets in the sink, and spare names that avoid them all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/migration/change.h"
#include "audit/migration/existing_tables.h"
#include "base/text_pool.h"

namespace route_router::migration {

// Ids for tables that exist only during a migration. Each is in the database of the table that it
// stands in for, is short and plain enough for any sink, and is not the name of a known table.
class SpareNames {
 public:
  // Each of several jobs has a number from 1, which keeps their names apart: "route_job2_spare_1".
  explicit SpareNames(std::size_t job_number = 0);

  // Keeps clear of this table's name, in every database.
  void avoid(std::string_view downstream_key);

  // "ods.route_spare_1", and so on. The text lasts as long as this.
  std::string_view for_cycle(std::string_view id);
  // "ods.route_load_3_orders": the same for the same arguments, and another for another number.
  // A `tag` goes at the end.
  std::string for_table(std::string_view id, std::string_view purpose, std::size_t number,
                        std::string_view tag = {}) const;

 private:
  std::string prefix_;
  TextPool taken_;
  TextArena cycle_names_;
  std::size_t cycles_ = 0;
};

inline constexpr std::uint32_t kNone = UINT32_MAX;

// Numbers each sink of the old routing, of the new, of other jobs, and of the user's list, in three
// ways. A sink is an id. Its name is what the id is called downstream. Its slot is the table there,
// which names that differ only in letter case may share.
class SinkIndex {
 public:
  struct Sink {
    std::string_view id;
    std::uint32_t name;
    std::uint32_t slot;
    bool is_old = false;
    bool is_new = false;
    bool is_listed = false;
    bool is_missing = false;  // an old sink that a complete list lacks
    bool of_other_job = false;
  };

  // The arguments must outlive this. `spare_names` is told every name.
  SinkIndex(const Change& change, const ExistingTables& existing,
            std::span<const std::string_view> of_other_jobs, SpareNames& spare_names);

  std::span<const Sink> all() const { return sinks_; }
  const Sink& operator[](std::uint32_t sink) const { return sinks_[sink]; }
  // The number here of a side's own number for a sink.
  std::uint32_t of_old(std::uint32_t sink) const { return old_numbers_[sink]; }
  static std::uint32_t of_new(std::uint32_t sink) { return sink; }

  std::size_t name_count() const { return name_count_; }
  std::size_t slot_count() const { return slot_count_; }

 private:
  std::vector<Sink> sinks_;
  std::vector<std::uint32_t> old_numbers_;
  std::size_t name_count_ = 0;
  std::size_t slot_count_ = 0;
};

}  // namespace route_router::migration

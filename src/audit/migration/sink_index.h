// The sinks that a migration meets, as numbers: those of the old routing, of the new, of other
// jobs, and those that the user lists. A sink is an id; its name is what the id is called
// downstream; and its slot is the place of one table there, which names that differ only in letter
// case may share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "audit/migration/change.h"
#include "audit/migration/existing_tables.h"
#include "audit/migration/spare_names.h"

namespace route_router::migration {

inline constexpr std::uint32_t kNone = UINT32_MAX;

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

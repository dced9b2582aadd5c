// What takes the sinks from the old routing to the new, in a safe order: a step for each pair of
// sinks, and the same work by destination. A plan can have a step for each of a million tables, so
// a step's texts are made when they are asked for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/migration/change.h"
#include "audit/migration/existing_tables.h"
#include "audit/migration/loads.h"
#include "audit/migration/restore.h"
#include "audit/migration/spare_names.h"
#include "audit/migration/step.h"
#include "base/groups.h"

namespace route_router::migration {

class Plan {
 public:
  // `of_other_jobs` has the sink ids that other jobs write to the same system, before the change or
  // after it. No step renames, replaces or retires one of those. `job_number` is for SpareNames.
  Plan(const Change& change, const ExistingTables& existing,
       std::span<const std::string_view> of_other_jobs = {}, std::size_t job_number = 0);

  const Change& change() const { return change_; }
  // The fixes, then the renames, then the rest.
  const std::vector<Step>& steps() const { return steps_; }

  std::vector<std::string_view> source_tables(const Step& step) const;
  // The step's new sink, unless that is a spare name.
  std::optional<std::string_view> final_sink(const Step& step) const {
    return step.leads_to_spare ? change_.after.sink(step.to) : step.new_sink;
  }
  // Only a rename has these two.
  std::optional<std::string> statement(const Step& step) const;
  std::optional<std::string> undo(const Step& step) const;
  // How to take the step safely. It names no table, so that steps can be grouped by it.
  std::string note(const Step& step) const;

  // The loads come after the renames, in any order.
  const std::vector<Load>& loads() const { return loads_.loads; }
  std::span<const std::uint32_t> sources_of_load(std::size_t load) const {
    return loads_.sources[load];
  }
  std::span<const std::uint32_t> steps_of_load(std::size_t load) const {
    return loads_.steps[load];
  }
  const std::vector<Leftover>& leftovers() const { return loads_.leftovers; }
  const SpareNames& spare_names() const { return spare_names_; }

  bool has_work() const { return !steps_.empty() || !loads().empty(); }
  // Whether a table of the old job's is left over, or set aside by a load.
  bool retires_tables() const;

  // The worst that a restore from the old job's savepoint would meet.
  Restore restore() const { return restore_; }

 private:
  Change change_;
  Groups<std::uint32_t> tables_;
  SpareNames spare_names_;
  std::vector<Step> steps_;
  Loads loads_;
  Restore restore_ = Restore::kUnaffected;
};

}  // namespace route_router::migration

// The steps that take the sinks from the old routing to the new, in a safe order. A plan can have a
// step for each of a million tables, so a step's texts are made when they are asked for.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/groups.h"
#include "base/text_pool.h"
#include "migration/change.h"
#include "migration/existing_tables.h"
#include "migration/step.h"

namespace route_router::migration {

class Plan {
 public:
  // `of_other_jobs` has the sink ids that other jobs write to the same system, before the change or
  // after it. No step renames, replaces or retires one of those.
  Plan(const Change& change, const ExistingTables& existing,
       std::span<const std::string_view> of_other_jobs = {});

  const std::vector<Step>& steps() const { return steps_; }

  std::vector<std::string_view> source_tables(const Step& step) const;
  // Only a rename has these two.
  std::optional<std::string> statement(const Step& step) const;
  std::optional<std::string> undo(const Step& step) const;
  // How to take the step safely. It names no table, so that a report can print it once for all the
  // steps that have it.
  std::string note(const Step& step) const;

 private:
  Change change_;
  Groups<std::uint32_t> tables_;
  TextArena spare_names_;
  std::vector<Step> steps_;
};

}  // namespace route_router::migration

// What takes the sinks from the old routing to the new, in a safe order: a step for each pair of
// sinks, and the same work by destination. A plan can have a step for each of a million tables, so
// a step's texts are made when they are asked for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/migration/change.h"
#include "audit/migration/existing_tables.h"
#include "audit/migration/restore.h"
#include "audit/migration/schedule.h"
#include "audit/migration/sink_index.h"
#include "base/groups.h"

namespace route_router::migration {

// One table of the new routing that a snapshot must fill. Steps are about pairs of sinks, but an
// operator fills a table once, from all its sources.
struct Load {
  // Where several hold, the last counts.
  enum class Reason : std::uint8_t {
    kLeftRows,  // it holds rows of tables that now go elsewhere
    kSinkChange,
    kCreate,
    kReload,
    kTransform,
    kSplit,
    kMerge,
  };
  enum class Way : std::uint8_t {
    kSpare,    // into a spare table, which then takes the sink's name
    kInPlace,  // the sink cannot rename it, or another job writes it
    kByHand,   // rows must only leave it, which a load in place would not bring about
    kRefused,  // the sink refuses its name
  };

  bool runs() const { return way <= Way::kInPlace; }

  std::string_view sink;
  Reason reason = Reason::kLeftRows;
  Way way = Way::kSpare;
  bool exists = false;       // once the renames are done
  bool was_written = false;  // by the old job; else a table that exists is somebody else's
  bool is_shared = false;    // another job writes it
  bool has_twin = false;     // another name differs only in letter case
};

// A table that the old job wrote, that keeps its name, and that no job writes afterwards.
struct Leftover {
  std::string_view sink;
  bool is_doubtful;  // the sink refuses the name, or another in use differs only in letter case
};

struct Loads {
  std::vector<Load> loads;
  // For each load: all the tables that the new routing sends there, and the steps that lead there.
  Groups<std::uint32_t> sources;
  Groups<std::uint32_t> steps;
  std::vector<Leftover> leftovers;
  // Sinks that stay as they are, with rows of tables that the new job does not read.
  std::vector<std::string_view> frozen;
  // Sinks that the job leaves, and that another writes or wrote.
  std::vector<std::string_view> left_to_others;
  // Sinks that are replaced or left over, and hold rows that the new ones will lack: those that
  // SOFT_DELETE has kept, or those of a table that the new job does not read, beside others.
  std::set<std::string_view> with_own_rows;
};

class Plan {
 public:
  // `of_other_jobs` has the sink ids that other jobs write to the same system, before the change or
  // after it. No step renames, replaces or retires one of those. `job_number` is for SpareNames.
  Plan(const Change& change, const ExistingTables& existing,
       std::span<const std::string_view> of_other_jobs = {}, std::size_t job_number = 0);

  const Change& change() const { return change_; }
  // The fixes, then the renames, then the rest.
  const std::vector<Step>& steps() const { return schedule_.steps; }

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

  const std::vector<Load>& loads() const { return loads_.loads; }
  std::span<const std::uint32_t> sources_of_load(std::size_t load) const {
    return loads_.sources[load];
  }
  std::span<const std::uint32_t> steps_of_load(std::size_t load) const {
    return loads_.steps[load];
  }
  // The sink id that the snapshot writes.
  std::string target_of_load(std::size_t load) const;
  // The sources of the loads that run, each once and in order.
  std::vector<std::uint32_t> loaded_tables() const;
  const std::vector<Leftover>& leftovers() const { return loads_.leftovers; }
  const std::vector<std::string_view>& frozen_sinks() const { return loads_.frozen; }
  const std::vector<std::string_view>& sinks_left_to_others() const {
    return loads_.left_to_others;
  }
  const std::set<std::string_view>& sinks_with_own_rows() const { return loads_.with_own_rows; }
  // Eight hexadecimal digits that tell this change of the pipeline from others.
  const std::string& tag() const { return tag_; }
  const SpareNames& spare_names() const { return spare_names_; }

  bool has_work() const { return !steps().empty() || !loads().empty(); }
  bool needs_fix() const { return !steps().empty() && steps().front().action == Action::kFix; }
  // The steps that rename, in order.
  std::span<const Step> renames() const;

  // The worst that a restore from the old job's savepoint would meet.
  Restore restore() const { return restore_; }

 private:
  Change change_;
  std::string tag_;
  SpareNames spare_names_;
  Schedule schedule_;
  Loads loads_;
  Restore restore_ = Restore::kUnaffected;
};

// A sentence and a space; empty for no obstacle.
const char* why_no_rename(Obstacle obstacle);

}  // namespace route_router::migration

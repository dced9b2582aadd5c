// The steps of a migration, in a safe order. There is one for each pair of an old and a new sink.
// It is a rename only if both have the same sources, and the new name is free or an earlier rename
// frees it. A table that keeps its sink and is transformed otherwise pairs that sink with itself.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "audit/migration/change.h"
#include "audit/migration/restore.h"
#include "audit/migration/sink_index.h"
#include "base/groups.h"

namespace route_router::migration {

// In the order in which steps of one wave are taken.
enum class Action : std::uint8_t {
  kFix,
  kRename,
  kReload,
  kMerge,
  kSplit,
  kCreate,
  kKeep,
  kRetire
};

constexpr std::string_view name_of(Action action) {
  constexpr std::string_view kNames[] = {"fix",   "rename", "reload", "merge",
                                         "split", "create", "keep",   "retire"};
  return kNames[static_cast<int>(action)];
}

// Why two sinks with the same sources are not a rename.
enum class Obstacle : std::uint8_t {
  kNone,
  kOldMissing,  // the step is a create; with any other, a reload
  kSinkType,
  kTransform,
  kOtherJob,
  kRefusedName,
  kUnsupported,
  kLetterCase,
  kNameTaken,
  kRenamedAway,
};

// What the new name is once the renames are done.
enum class Target : std::uint8_t { kFree, kFilledByRename, kOccupied };

// What to do about the tables that go from one sink to another.
struct Step {
  std::optional<std::string_view> old_sink;
  std::optional<std::string_view> new_sink;
  std::span<const std::uint32_t> tables;
  std::optional<std::uint32_t> failing_table;  // one that cannot be routed on some side
  // The pair's numbers in the SinkIndex, also for a step to or from a spare name.
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  Action action = Action::kFix;
  Obstacle obstacle = Obstacle::kNone;
  Target target = Target::kFree;
  bool leads_to_spare = false;
  bool leaves_spare = false;
  bool old_stays = false;    // the new pipeline writes the old name too
  bool old_refused = false;  // the sink refuses the old name, and no such table is listed
  bool old_missing = false;  // a complete list of the sink's tables lacks the old name
  bool old_shared = false;   // another job writes the old name
  bool new_shared = false;   // or the new one
  bool stale_data = false;   // the new name may hold rows that do not belong there
  Restore restore = Restore::kUnaffected;
  std::optional<bool> savepoint_ok;  // can_restore(restore); none for a fix
};

struct Schedule {
  std::vector<Step> steps;       // the fixes, then the renames, then the rest
  Groups<std::uint32_t> tables;  // what each Step::tables points into
};

// A rename by way of a spare name takes two steps, which point into `spare_names`.
Schedule schedule(const Change& change, const SinkIndex& sinks, SpareNames& spare_names);

}  // namespace route_router::migration

// The work that is left after the renames, by destination. Steps are about pairs of sinks, but an
// operator fills a table once, from all its sources, however many old sinks those come from.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "audit/migration/change.h"
#include "audit/migration/sink_index.h"
#include "audit/migration/step.h"
#include "base/groups.h"

namespace route_router::migration {

// One table of the new routing that a snapshot must fill.
struct Load {
  // Where several hold, the last counts.
  enum class Reason : std::uint8_t {
    kUnreadRows,  // it holds rows of tables that go nowhere else, so the load is a choice
    kLeftRows,    // it holds rows of tables that move to another sink
    kSinkChange,
    kCreate,
    kReload,
    kSplit,
    kMerge,
  };

  std::string_view sink;
  std::string_view model = {};  // a table that exists by then and has like columns, if any
  Reason reason = Reason::kUnreadRows;
  bool exists = false;        // once the renames are done
  bool was_written = false;   // by the old job; else a table that exists is somebody else's
  bool is_shared = false;     // another job writes it, so it cannot be replaced
  bool can_swap = false;      // a table beside it can be renamed to it
  bool has_twin = false;      // another name differs only in letter case
  bool needs_rename = false;  // a rename frees its name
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
};

Loads find_loads(const Change& change, const SinkIndex& sinks, std::span<const Step> steps);

}  // namespace route_router::migration

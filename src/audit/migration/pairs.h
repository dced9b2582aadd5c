// From tables to sinks. A table that moves links each sink that it loses to each that it has
// afterwards. The links between the same two sinks are a pair, and what else feeds those sinks
// decides whether the pair is a rename, a merge or a split.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "audit/migration/change.h"
#include "audit/migration/sink_index.h"
#include "audit/migration/step.h"
#include "base/groups.h"

namespace route_router::migration {

struct Pair {
  // Numbers of the SinkIndex. A gain without a loss, a loss without a gain and a failure have
  // kNone.
  std::uint32_t from;
  std::uint32_t to;
  // None if all its tables reached `to` before. kRename means one to one: the schedule decides
  // whether it can be done.
  std::optional<Action> action = {};
  bool fails = false;
  bool in_state = false;  // the old job knows one of its tables, under the id that it still has
  std::optional<std::uint32_t> failing_table = {};
};

struct Pairs {
  std::vector<Pair> pairs;       // in the order of their first tables
  Groups<std::uint32_t> tables;  // for each pair, those that need its step
};

Pairs pair_sinks(const Change& change, const SinkIndex& sinks);

}  // namespace route_router::migration

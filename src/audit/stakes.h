// Which sinks a job's errors and warnings are about, and how many tables go there.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "audit/result.h"

namespace route_router::audit {

// The gravest is the least.
using Gravity = std::pair<Severity, Code>;

struct Stakes {
  // Of the worst findings about its sinks, the most frequent.
  std::optional<Gravity> worst_of(const Destination& destination) const;

  std::vector<std::optional<Gravity>> worst;  // by the routing's number for the sink
  std::vector<Gravity> findings;  // the gravest first, then by the tables that they harm
  std::size_t sinks = 0;          // that have a finding
  std::size_t tables = 0;         // that reach those
  // Whether a sink without a finding is sound: none is about the whole job, and no check is unmade.
  bool others_are_sound = true;
};

// The job has a routing().
Stakes stakes_of(const Result& result, std::size_t job);

}  // namespace route_router::audit

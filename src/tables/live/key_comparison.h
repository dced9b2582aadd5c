// Reads the keys of the tables that share a sink, and counts the rows that the sink would lose.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "tables/live/connection.h"
#include "tables/live/key_outcome.h"
#include "tables/live/key_source.h"

namespace route_router::live {

inline constexpr std::chrono::seconds kDefaultKeyBudget{60};

struct KeyOptions {
  std::chrono::duration<double> budget = kDefaultKeyBudget;  // for all sinks together
  bool shows_values = false;
  // Told now and then how many keys have been read.
  std::function<void(std::uint64_t keys)> on_progress = {};
};

struct SharedSink {
  KeyOutcome outcome;             // with its sink and key
  std::vector<KeySource> tables;  // none if the outcome is known to be undecided
};

// Within a snapshot. Completes the outcomes. Throws Error if the connection fails.
void compare_keys(Connection& connection, std::span<SharedSink> sinks, const KeyOptions& options);

}  // namespace route_router::live

// Waiting for a server, or for a password, in a way that a signal or a deadline can end.
#pragma once

#include <optional>
#include <string>

#include "tables/live/connection.h"

namespace route_router::cli {

// While one exists, SIGHUP, SIGINT and SIGTERM are only noted, so that there is time to cancel a
// query. Its destructor raises the signal again. So does a timer, should the server not answer.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();
};

// Throws Error if a signal is being held, and live::OutOfTime past the deadline.
void check_signal_and_deadline(live::Clock::time_point deadline);

// Returns those of poll's `events` that have come about. Throws as check_signal_and_deadline does.
short wait_for(int descriptor, short events, live::Clock::time_point deadline);

// Reads a line from the terminal without showing it. Unset if the command has no terminal.
std::optional<std::string> ask_password();

}  // namespace route_router::cli

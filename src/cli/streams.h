// The command's standard output and standard error.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace route_router::cli {

// Both throw Error if the output is incomplete. A reader that has seen enough and closed its pipe,
// as head does, is no failure.
void print(std::string_view text);
void finish_output();

// A line on standard error, after the command's name.
void tell(std::string_view message);

// A line on a terminal that says what takes long: the activity and the seconds spent, from the
// first second on, for as long as this lives. Elsewhere nothing is printed.
class Progress {
 public:
  explicit Progress(std::string activity);

  void set(std::string activity);

 private:
  void show_until(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::string activity_;
  std::jthread thread_;  // last, so that it ends before the others
};

}  // namespace route_router::cli

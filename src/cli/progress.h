// A line on a terminal that says what takes long. Elsewhere nothing is printed.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace route_router::cli {

// Shows the activity and the seconds spent, from the first second on, for as long as it lives.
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

#include "cli/progress.h"

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace route_router::cli {

Progress::Progress(std::string activity) : activity_(std::move(activity)) {
  const char* terminal = std::getenv("TERM");
  if (isatty(STDERR_FILENO) == 0 || (terminal != nullptr && terminal == std::string_view("dumb")))
    return;
  thread_ = std::jthread([this](const std::stop_token& stop) { show_until(stop); });
}

void Progress::set(std::string activity) {
  const std::lock_guard lock(mutex_);
  activity_ = std::move(activity);
}

void Progress::show_until(const std::stop_token& stop) {
  // A signal must interrupt the thread that waits for a server.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  std::unique_lock lock(mutex_);
  int seconds = 0;
  while (!stopped_.wait_for(lock, stop, std::chrono::seconds(1),
                            [&] { return stop.stop_requested(); })) {
    std::fprintf(stderr, "\r\033[K%s (%d s)", activity_.c_str(), ++seconds);
  }
  if (seconds > 0) std::fputs("\r\033[K", stderr);
}

}  // namespace route_router::cli

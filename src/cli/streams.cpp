#include "cli/streams.h"

#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "output/visible.h"

namespace route_router::cli {
namespace {

bool reader_left = false;

void check_write(bool succeeded) {
  if (succeeded) return;
  reader_left = errno == EPIPE;
  if (reader_left) return;
  throw Error(ErrorKind::kInvalidValue,
              fmt::format("could not write the output: {}", std::strerror(errno)));
}

}  // namespace

void print(std::string_view text) {
  if (!reader_left) check_write(std::fwrite(text.data(), 1, text.size(), stdout) == text.size());
}

// Some file systems report a failed write only when the file is closed.
void finish_output() {
  if (!reader_left) check_write(std::fclose(stdout) == 0);
}

void tell(std::string_view message) {
  std::string text = "route-audit: ";
  for (const std::string_view line : split(message, '\n')) {
    text.append(output::log_line(replace_all(line, "\t", "  "))).append("\n");
  }
  std::fputs(text.c_str(), stderr);
}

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

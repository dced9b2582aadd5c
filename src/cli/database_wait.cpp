#include "cli/database_wait.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <memory>

#include "base/error.h"

namespace route_router::cli {
namespace {

constexpr std::array kHeldSignals = {SIGHUP, SIGINT, SIGTERM};
constexpr unsigned kSecondsToCancel = 3;
constexpr int kPollMilliseconds = 50;

std::array<struct sigaction, kHeldSignals.size()> former_actions;
volatile std::sig_atomic_t held_signal = 0;

void release_signals(int /*alarm*/) {
  for (std::size_t i = 0; i < kHeldSignals.size(); ++i) {
    sigaction(kHeldSignals[i], &former_actions[i], nullptr);
  }
  if (held_signal != 0) std::raise(held_signal);
}

void hold_signal(int number) {
  if (held_signal != 0) return;
  held_signal = number;
  std::signal(SIGALRM, release_signals);
  alarm(kSecondsToCancel);
}

// Turns the terminal's echo off while it exists.
class HiddenInput {
 public:
  explicit HiddenInput(int terminal) : terminal_(terminal) {
    tcgetattr(terminal_, &former_);
    termios hidden = former_;
    hidden.c_lflag = (hidden.c_lflag & ~ECHO) | ECHONL;
    tcsetattr(terminal_, TCSANOW, &hidden);
  }
  HiddenInput(const HiddenInput&) = delete;
  HiddenInput& operator=(const HiddenInput&) = delete;
  ~HiddenInput() { tcsetattr(terminal_, TCSANOW, &former_); }

 private:
  int terminal_;
  termios former_{};
};

}  // namespace

HeldSignals::HeldSignals() {
  struct sigaction hold {};
  hold.sa_handler = hold_signal;
  hold.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < kHeldSignals.size(); ++i) {
    sigaction(kHeldSignals[i], nullptr, &former_actions[i]);
    if (former_actions[i].sa_handler != SIG_IGN) sigaction(kHeldSignals[i], &hold, nullptr);
  }
}

HeldSignals::~HeldSignals() { release_signals(0); }

void check_signal_and_deadline(live::Clock::time_point deadline) {
  if (held_signal != 0) throw Error(ErrorKind::kInvalidValue, "interrupted");
  if (live::Clock::now() >= deadline) throw live::OutOfTime();
}

short wait_for(int descriptor, short events, live::Clock::time_point deadline) {
  pollfd wanted = {descriptor, events, 0};
  do {
    check_signal_and_deadline(deadline);
  } while (poll(&wanted, 1, kPollMilliseconds) <= 0);
  return wanted.revents;
}

std::optional<std::string> ask_password() {
  if (isatty(STDERR_FILENO) == 0) return std::nullopt;
  // Standard input may be one of the files.
  const std::unique_ptr<FILE, int (*)(FILE*)> terminal(std::fopen("/dev/tty", "re"), std::fclose);
  if (!terminal) return std::nullopt;
  const int descriptor = fileno(terminal.get());
  const HeldSignals held;
  const HiddenInput hidden(descriptor);
  std::fputs("Password: ", stderr);
  std::string password;
  for (char c = 0;; password += c) {
    wait_for(descriptor, POLLIN, live::kNoDeadline);
    if (read(descriptor, &c, 1) != 1 || c == '\n') return password;
  }
}

}  // namespace route_router::cli

#include "cli/database.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <utility>

#include "base/text.h"

namespace route_router::cli {

std::unique_ptr<live::Connection> connect(std::string_view target) {
  const std::size_t scheme_end = target.find("://");
  // In a list of keyword=value, "://" is part of a value.
  if (scheme_end == std::string_view::npos || target.find('=') < scheme_end) {
    return connect_to_postgres(std::string(target));
  }
  const std::string scheme = ascii_lower(trim(target.substr(0, scheme_end)));
  const std::string_view rest = trim(target.substr(scheme_end + 3));
  if (scheme == "mysql" || scheme == "mariadb") return connect_to_mysql(rest);
  if (scheme == "postgresql" || scheme == "postgres") {
    return connect_to_postgres(fmt::format("{}://{}", scheme, rest));
  }
  throw unreadable_target(scheme.starts_with("jdbc:")
                              ? "is a JDBC URL; begin it with postgresql:// or mysql://"
                              : "begins with neither postgresql:// nor mysql://");
}

namespace {

// Servers cut longer names short, and a piece of a name could not be found again to hide it.
constexpr std::size_t kLongestWholeName = 32;

constexpr char kEscapeHint[] =
    "In a URL, write @ / ? # % and a space in a password as %40 %2F %3F %23 %25 and %20. Or leave "
    "it out, and set PGPASSWORD or MYSQL_PWD.";

// What libpq, libmariadb and the servers say, and what is said for it here.
constexpr std::pair<std::string_view, std::string_view> kCauses[] = {
    {"authentication failed", "authentication failed"},
    {"Access denied", "access was denied"},
    {"no password supplied", "no password was supplied"},
    {"FATAL:  role", "the role does not exist or may not log in"},
    {"FATAL:  database", "the database does not exist or is closed"},
    {"Unknown database", "the database does not exist"},
    {"pg_hba.conf", "pg_hba.conf does not allow the connection"},
    {"could not translate host name", "the host is unknown"},
    {"Unknown server host", "the host is unknown"},
    {"timeout expired", "the server did not answer in time"},
    {"did not answer", "the server did not answer in time"},
    {"Is the server running", "no server answers there"},
    {"Can't connect", "no server answers there"},
    {"SSL", "TLS could not be set up"},
    {"invalid ", "a setting is not valid"},
};

bool is_plain(std::string_view text, std::string_view punctuation) {
  return valid_utf8_prefix(text) == text.size() && std::ranges::all_of(text, [&](char c) {
           return is_ascii_alnum(c) || (c & 0x80) != 0 || contains(punctuation, {&c, 1});
         });
}

bool looks_as_meant(const Attempt& attempt) {
  using std::ranges::all_of;
  const auto is_name = [](std::string_view name) {
    const bool is_ipv6 = std::ranges::count(name, ':') > 1 &&
                         name.find_first_not_of("0123456789abcdef:") == std::string_view::npos;
    return is_ipv6 || is_plain(name, "_-.");
  };
  return all_of(attempt.names, is_name) &&
         all_of(attempt.paths, [](std::string_view path) { return is_plain(path, "_-./"); }) &&
         all_of(attempt.ports,
                [](std::string_view port) { return port.size() <= 5 && all_of(port, is_digit); }) &&
         all_of(attempt.hidden, [](std::string_view value) {
           return value.size() <= kLongestWholeName && is_plain(value, "_-.");
         });
}

// Replaces `word` wherever it stands alone. Quotation marks depend on the server's language.
std::string without_word(std::string_view text, std::string_view word) {
  if (word.empty()) return std::string(text);
  const auto joins = [&](std::size_t at) {
    return at < text.size() && (is_ascii_alnum(text[at]) || contains("_-./", text.substr(at, 1)));
  };
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    if (text.substr(at).starts_with(word) && !joins(at - 1) && !joins(at + word.size())) {
      result += "...";
      at += word.size();
    } else {
      result += text[at++];
    }
  }
  return result;
}

}  // namespace

Error connection_failure(std::string_view library_message, const Attempt& attempt) {
  if (looks_as_meant(attempt) && valid_utf8_prefix(library_message) == library_message.size()) {
    std::string message = without_word(trim(library_message), attempt.password);
    for (const std::string& value : attempt.hidden) message = without_word(message, value);
    return {ErrorKind::kInvalidValue, "could not connect: " + message};
  }
  const auto* cause = std::ranges::find_if(
      kCauses, [&](const auto& known) { return contains(library_message, known.first); });
  return {
      ErrorKind::kInvalidValue,
      "could not connect" + (cause == std::end(kCauses) ? "" : ": " + std::string(cause->second)),
      kEscapeHint, "The full message is not shown, in case it holds a password."};
}

Error unreadable_target(std::string_view problem) {
  return {ErrorKind::kInvalidValue, fmt::format("the connection string {}", problem), kEscapeHint,
          "It is not shown, in case it holds a password."};
}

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

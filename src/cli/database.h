// The command's connections to live sources, on libpq and libmariadb.
//
// A signal that comes while a query runs cancels that query on the server, and is then raised again
// for whatever handled it before.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "tables/live/connection.h"

namespace route_router::cli {

// `target` is the value of -d: a mysql:// URL, or what psql takes as a database. Asks for a missing
// password if there is a terminal. Throws Error, which never holds a credential.
std::unique_ptr<live::Connection> connect(std::string_view target);

// What connect() chooses between. `target` is a database's name, a connection string or a URI. A
// PostgreSQL source needs no extension, and no more than a plain role.
std::unique_ptr<live::Connection> connect_to_postgres(const std::string& target);
// To MySQL or MariaDB. `url_rest` is what follows "://".
std::unique_ptr<live::Connection> connect_to_mysql(std::string_view url_rest);

// Saying why a connection failed, without showing a credential.
//
// A mistyped -d can put its password into any other setting, and client libraries and servers quote
// those settings, whole or in pieces. So their words are shown only if each setting looks like what
// it is meant to be, and even then without the user's name, which is where a password most often
// lands. Otherwise only the cause is named.

// The settings that a connection was tried with.
struct Attempt {
  std::vector<std::string> names;   // of hosts and the database: shown if plain
  std::vector<std::string> paths;   // of sockets and files: shown if plain
  std::vector<std::string> ports;   // shown if numbers
  std::vector<std::string> hidden;  // the user's name and any other setting but the password
  std::string password;
};

Error connection_failure(std::string_view library_message, const Attempt& attempt);

// For a value of -d that cannot be read. `problem` quotes nothing of it.
Error unreadable_target(std::string_view problem);

// Waiting for a server, or for a password, in a way that a signal or a deadline can end.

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

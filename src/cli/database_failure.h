// Saying why a connection failed, without showing a credential.
//
// A mistyped -d can put its password into any other setting, and client libraries and servers quote
// those settings, whole or in pieces. So their words are shown only if each setting looks like what
// it is meant to be, and even then without the user's name, which is where a password most often
// lands. Otherwise only the cause is named.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace route_router::cli {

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

}  // namespace route_router::cli

// The command's connections to live sources, on libpq and libmariadb.
//
// A signal that comes while a query runs cancels that query on the server, and is then raised again
// for whatever handled it before.
#pragma once

#include <memory>
#include <string_view>

#include "tables/live/connection.h"

namespace route_router::cli {

// `target` is the value of -d: a mysql:// URL, or what psql takes as a database. Asks for a missing
// password if there is a terminal. Throws Error, which never holds a credential.
std::unique_ptr<live::Connection> connect(std::string_view target);

}  // namespace route_router::cli

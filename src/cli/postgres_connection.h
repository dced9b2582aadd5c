// A live source on libpq. It needs no extension on the server, and no more than a plain role.
#pragma once

#include <memory>
#include <string>

#include "tables/live/connection.h"

namespace route_router::cli {

// `target` is a database's name, a connection string or a URI.
std::unique_ptr<live::Connection> connect_to_postgres(const std::string& target);

}  // namespace route_router::cli

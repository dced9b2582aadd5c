// A live source on libmariadb, which speaks to MySQL and MariaDB.
#pragma once

#include <memory>

#include "cli/mysql_url.h"
#include "tables/live/connection.h"

namespace route_router::cli {

std::unique_ptr<live::Connection> connect_to_mysql(MySqlUrl url);

}  // namespace route_router::cli

#include "cli/database.h"

#include <string>

#include "base/text.h"
#include "cli/database_failure.h"
#include "cli/mysql_connection.h"
#include "cli/postgres_connection.h"

namespace route_router::cli {

std::unique_ptr<live::Connection> connect(std::string_view target) {
  const std::size_t scheme_end = target.find("://");
  // In a list of keyword=value, "://" is part of a value.
  if (scheme_end == std::string_view::npos || target.find('=') < scheme_end) {
    return connect_to_postgres(std::string(target));
  }
  const std::string scheme = ascii_lower(trim(target.substr(0, scheme_end)));
  const std::string_view rest = trim(target.substr(scheme_end + 3));
  if (scheme == "mysql" || scheme == "mariadb") return connect_to_mysql(parse_mysql_url(rest));
  if (scheme == "postgresql" || scheme == "postgres") {
    return connect_to_postgres(fmt::format("{}://{}", scheme, rest));
  }
  throw unreadable_target(scheme.starts_with("jdbc:")
                              ? "is a JDBC URL; begin it with postgresql:// or mysql://"
                              : "begins with neither postgresql:// nor mysql://");
}

}  // namespace route_router::cli

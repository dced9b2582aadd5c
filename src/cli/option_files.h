// MySQL's option files. libmariadb reads them, but drops the options that only MySQL's own client
// has, and gives no way to see those.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace route_router::cli {

// The group that is read beside the client's own.
inline constexpr char kOptionGroup[] = "route-audit";

// The option's last value, in the files and groups that the library reads. `only_file`, unless
// empty, takes the place of the usual files.
std::optional<std::string> find_client_option(std::string_view name, const std::string& only_file);

}  // namespace route_router::cli

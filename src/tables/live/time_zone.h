// How far a time zone, named as Java names it, is from UTC today.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace route_router::live {

struct ZoneOffset {
  int seconds;  // east of Greenwich
  bool is_summer;
};

// Takes "Asia/Shanghai", "UTC", "GMT+8" and "+08:00". Unset for a zone that this system lacks.
// For the command only: it changes the process's time zone for a moment.
std::optional<ZoneOffset> offset_of_zone(std::string_view name);

// "+08:00".
std::string name_of_offset(int seconds);

}  // namespace route_router::live

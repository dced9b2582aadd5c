#include "tables/live/time_zone.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "base/text.h"

namespace route_router::live {
namespace {

// The C library reads the sign of "GMT+8" the other way round.
std::optional<ZoneOffset> fixed_offset(std::string_view name) {
  if (name == "UTC" || name == "GMT" || name == "Z") return ZoneOffset{0, false};
  if (name.starts_with("UTC") || name.starts_with("GMT")) name.remove_prefix(3);
  int hours = 0;
  int minutes = 0;
  if (!name.starts_with('+') && !name.starts_with('-')) return std::nullopt;
  const std::string digits = replace_all(name.substr(1), ":", "");
  if (std::sscanf(digits.c_str(), "%2d%2d", &hours, &minutes) < 1) return std::nullopt;
  return ZoneOffset{(name[0] == '-' ? -60 : 60) * (hours * 60 + minutes), false};
}

}  // namespace

std::optional<ZoneOffset> offset_of_zone(std::string_view name) {
  if (const auto fixed = fixed_offset(name)) return fixed;
  const std::string path = "/usr/share/zoneinfo/" + std::string(name);
  if (name.empty() || contains(name, ".") || access(path.c_str(), R_OK) != 0) return std::nullopt;

  const char* own = std::getenv("TZ");
  const auto own_zone = own != nullptr ? std::optional<std::string>(own) : std::nullopt;
  setenv("TZ", (":" + path).c_str(), 1);
  tzset();
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  own_zone ? setenv("TZ", own_zone->c_str(), 1) : unsetenv("TZ");
  tzset();
  return ZoneOffset{static_cast<int>(local.tm_gmtoff), local.tm_isdst > 0};
}

std::string name_of_offset(int seconds) {
  const int minutes = std::abs(seconds) / 60;
  char name[32];
  std::snprintf(name, sizeof name, "%c%02d:%02d", seconds < 0 ? '-' : '+', minutes / 60,
                minutes % 60);
  return name;
}

}  // namespace route_router::live

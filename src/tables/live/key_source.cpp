#include "tables/live/key_source.h"

#include "base/text.h"

namespace route_router::live {
namespace {

std::string_view without_last_zeros(std::string_view value) {
  // A "+" begins a time's zone.
  if (!contains(value, ".") || contains(value, "+")) return value;
  value = value.substr(0, value.find_last_not_of('0') + 1);
  if (value.ends_with('.')) value.remove_suffix(1);
  return value;
}

}  // namespace

std::string_view canonical(std::string_view value, Reading reading) {
  if (reading == Reading::kBytes) return value;
  value = without_last_zeros(value);
  if (reading == Reading::kTime) {
    constexpr std::string_view kMidnight = " 00:00:00";
    if (value.ends_with(kMidnight)) value.remove_suffix(kMidnight.size());
    return value;
  }
  // MySQL pads a ZEROFILL column, which is never negative.
  while (value.size() > 1 && value[0] == '0' && is_digit(value[1])) value.remove_prefix(1);
  return value;
}

}  // namespace route_router::live

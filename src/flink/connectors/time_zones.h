// Which texts Java takes as a time zone. Its list of places grows with each release, so a place is
// judged by its form and its area alone: no list on this machine need be the one where the job
// runs.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace route_router::connectors {

// False if ZoneId.of surely refuses it.
bool may_be_zone_id(std::string_view text);
// The same for `local-time-zone`, which TimeZone.getTimeZone must also read as that zone.
bool may_be_local_time_zone(std::string_view text);
// What the author of a refused zone meant, in a form that both take.
std::optional<std::string> mend_time_zone(std::string_view text);

}  // namespace route_router::connectors

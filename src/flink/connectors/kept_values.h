// Which values of a pipeline's options may be kept, shown and hashed. Any key may hold a
// credential, a misspelt or a vendor's one too, so values are kept by a list of keys that cannot.
// Of every other option only the name is known.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace route_router::connectors {

// Whether the option says where the system is, such as `hostname`.
bool is_address_key(std::string_view key);

bool keeps_value(std::string_view key);

// Nothing unless keeps_value(key). An address loses its user info and its parameters.
std::optional<std::string> kept_value(std::string_view key, std::string_view text);

}  // namespace route_router::connectors

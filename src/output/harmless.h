// Which values of a pipeline file may be quoted, under a finding or in a diff.
#pragma once

#include <cstddef>
#include <string_view>

namespace route_router::output {

// Whether the key is one of those whose values hold no credential.
bool has_harmless_value(std::string_view key);

// How much of such a value comes before a URL, a login, or something that is set to a credential.
std::size_t harmless_bytes(std::string_view value);

}  // namespace route_router::output

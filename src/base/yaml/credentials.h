// Where a credential may start in free text, such as a rule's description.
#pragma once

#include <string>
#include <string_view>

namespace route_router::yaml {

// The text up to a login, or to a word such as "password" that something other than plain words
// follows; then "...".
std::string without_credentials(std::string_view prose);

}  // namespace route_router::yaml

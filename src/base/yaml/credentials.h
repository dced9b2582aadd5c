// Recognizing credentials, so that they are never shown: by the name of an option or a variable,
// and in free text such as a rule's description.
#pragma once

#include <string>
#include <string_view>

namespace route_router::yaml {

// Whether an option or a variable of this name holds a credential.
bool names_secret(std::string_view name);

// The text up to a login, or to a word such as "password" that something other than plain words
// follows; then "...".
std::string without_credentials(std::string_view prose);

}  // namespace route_router::yaml

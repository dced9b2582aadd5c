// What the command can say about itself: its usage, its release, and its finding codes.
#pragma once

#include <string>
#include <string_view>

#include "audit/findings/registry.h"

namespace route_router::cli {

// The answer to --help.
std::string usage();

// The answer to --release.
std::string release_line();

// The answer to --describe: a code's entry; the whole page for "all"; a list for an empty name.
std::string describe(std::string_view name);

// The code that the user gave to an option. Throws an Error that suggests the nearest ones.
Code code_named(std::string_view name, std::string_view option);

}  // namespace route_router::cli

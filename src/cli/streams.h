// The command's standard output and standard error.
#pragma once

#include <string_view>

namespace route_router::cli {

// Both throw Error if the output is incomplete. A reader that has seen enough and closed its pipe,
// as head does, is no failure.
void print(std::string_view text);
void finish_output();

// A line on standard error, after the command's name.
void tell(std::string_view message);

}  // namespace route_router::cli

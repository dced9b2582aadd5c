// What each code of the registry means, and what to do about it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "findings/registry.h"

namespace route_router {

struct Explanation {
  Code code;
  std::string_view summary;
  std::string_view help;
};

// One for each code, in the registry's order.
std::span<const Explanation> explanations();

// "warning", or "warning or error" where it depends on the case. The usual one is first.
std::string severities_of(Code code);

}  // namespace route_router

// Where a node is written.
#pragma once

#include <cstdint>

namespace route_router::yaml {

// From find_pipeline(), bytes of the user's file. parse() alone counts the characters of its text.
struct Span {
  // What parse() gives as the end of a collection without brackets.
  static constexpr std::uint32_t kWithLastItem = UINT32_MAX;

  std::uint32_t begin = 0;
  std::uint32_t end = 0;  // one past the last
};

}  // namespace route_router::yaml

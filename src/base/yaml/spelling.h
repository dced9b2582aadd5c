// Text as a YAML scalar that Flink CDC reads back as that text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace route_router::yaml {

enum class Quoting : std::uint8_t { kNone, kSingle, kDouble };

// On one line, with the least quoting from `least` on that will do. `in_brackets` is for the inside
// of { } and [ ].
std::string spell(std::string_view text, Quoting least = Quoting::kNone, bool in_brackets = false);

}  // namespace route_router::yaml

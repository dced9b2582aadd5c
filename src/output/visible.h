// Users' text where people read it. A name can hold any character, and must neither move the
// terminal's cursor nor pass for a line of our own.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace route_router::output {

// Characters that do not show, or that move the text around them, are spelled as in Java: \u000A.
// Those in `kept` stay.
std::string visible(std::string_view text, std::string_view kept = {});

// The same for a whole line of a terminal or a CI log. GitHub's runner obeys a line that starts
// with `::` or has `##[` anywhere, so those are spelled out too.
std::string log_line(std::string_view text);

// How many cells of a terminal the text takes.
std::size_t terminal_width(std::string_view text);

}  // namespace route_router::output

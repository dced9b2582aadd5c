// JSON text to a Value and back. Only json.cpp includes nlohmann-json, which is slow to compile.
#pragma once

#include <string>
#include <string_view>

#include "base/value.h"

namespace route_router {

// Throws Error, which never quotes the text, if it is no JSON or is nested past kMaxDocumentDepth.
Value parse_json(std::string_view text);

// On one line, with members in their order.
std::string to_json(const Value& value);

}  // namespace route_router

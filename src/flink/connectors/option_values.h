// Whether Flink CDC takes a text as an option's value. It parses values with Java's own functions,
// so a number has no spaces around it, and "1" is no boolean.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "flink/connectors/options.h"

namespace route_router::connectors {

struct ValueFault {
  std::string expected;  // completes "Write ..."
  std::optional<std::string> suggestion = {};
};

// Nothing if the value is taken, or if it is a variable that a deployment has yet to fill in.
std::optional<ValueFault> judge_value(const Option& option, std::string_view value);

// Whether the value holds `${NAME}` or `{{ name }}`, or is `$NAME`.
bool is_unfilled(std::string_view value);

// As Integer.parseInt.
std::optional<std::int32_t> parse_java_int(std::string_view text);
// The first and the last of MySQL's `server-id`.
std::optional<std::pair<std::int32_t, std::int32_t>> parse_server_ids(std::string_view text);

}  // namespace route_router::connectors

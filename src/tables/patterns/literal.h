// Regexes that match just the texts given, as a user would type them into either dialect.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace route_router::patterns {

// For one part of an id, or a piece of one.
std::string literal_name(std::string_view name);

// "a", or "(a|b)". There is one choice at least.
std::string any_of(const std::vector<std::string>& choices);

// "([0-9]|1[0-5])". The numbers are distinct runs of digits, and one at least.
std::string any_number(std::vector<std::string_view> numbers);

}  // namespace route_router::patterns

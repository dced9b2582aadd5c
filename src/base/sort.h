// Sorting millions of short texts, in a way that can be cancelled.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace route_router {

// Sorted texts lie all over memory, so a loop over them asks for the one so far ahead.
inline constexpr std::ptrdiff_t kPrefetched = 16;

// Without null, blank and repeated texts, in the order of their UTF-8 bytes.
std::vector<std::string_view> sorted_distinct(std::span<const std::string_view> texts);

}  // namespace route_router

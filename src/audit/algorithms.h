// Small algorithms that much of the audit shares. The loops among them can be cancelled.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "base/error.h"
#include "base/groups.h"
#include "base/interrupt.h"

namespace route_router {

// The order for a sort whose length depends on input.
inline constexpr auto kPolledLess = [](const auto& a, const auto& b) {
  poll_interrupt();
  return a < b;
};

// Sorts, and drops the repeats.
template <typename Item>
void sort_distinct(std::vector<Item>& items) {
  std::ranges::sort(items, kPolledLess);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

// From pairs of a group's number and an item.
template <typename Item>
Groups<Item> groups_of(std::size_t count,
                       const std::vector<std::pair<std::uint32_t, Item>>& pairs) {
  return {count, [&](const auto& put) {
            for (const auto& [group, item] : pairs) put(group, item);
          }};
}

// What `ask` gives, or `fallback` if it throws Error.
template <typename Ask>
auto answer_or(decltype(std::declval<Ask>()()) fallback, const Ask& ask) try {
  return ask();
} catch (const Error&) {
  return fallback;
}

// The Error that `work` throws, if any.
template <typename Work>
std::optional<Error> error_from(const Work& work) try {
  work();
  return std::nullopt;
} catch (const Error& error) {
  return error;
}

}  // namespace route_router

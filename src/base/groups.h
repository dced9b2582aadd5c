// Items sorted into numbered groups, in two flat arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "base/interrupt.h"

namespace route_router {

template <typename Item>
class Groups {
 public:
  Groups() = default;

  // `for_each(put)` is called twice, and calls `put(group, item)` for the same items both times.
  // Each group keeps them in that order.
  template <typename ForEach>
  Groups(std::size_t count, const ForEach& for_each) : starts_(count + 2) {
    for_each([&](std::size_t group, const Item& /*item*/) {
      poll_interrupt();
      ++starts_[group + 2];
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    items_.resize(starts_.back());
    for_each([&](std::size_t group, const Item& item) {
      poll_interrupt();
      items_[starts_[group + 1]++] = item;
    });
    starts_.pop_back();
  }

  std::size_t size() const { return starts_.size() - 1; }
  std::span<const Item> operator[](std::size_t group) const {
    return std::span(items_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }

 private:
  std::vector<std::uint32_t> starts_ = {0};
  std::vector<Item> items_;
};

}  // namespace route_router

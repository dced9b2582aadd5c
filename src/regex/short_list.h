// A fixed list that lies in the object itself while it has at most kShort items. Among thousands of
// rules, each pointer that a match follows misses the processor's cache.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace route_router::regex {

template <typename Item, std::size_t kShort>
class ShortList {
 public:
  ShortList() = default;
  explicit ShortList(std::vector<Item> items) : size_(items.size()) {
    if (size_ > kShort) long_ = std::make_unique<Item[]>(size_);
    std::move(items.begin(), items.end(), long_ != nullptr ? long_.get() : short_.data());
  }

  std::span<const Item> items() const {
    return {long_ != nullptr ? long_.get() : short_.data(), size_};
  }
  std::size_t heap_bytes() const { return size_ > kShort ? size_ * sizeof(Item) : 0; }

 private:
  std::size_t size_ = 0;
  std::unique_ptr<Item[]> long_;
  std::array<Item, kShort> short_;
};

}  // namespace route_router::regex

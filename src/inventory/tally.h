// Any number of names, folded into their few largest families.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"

namespace route_router::inventory {

// Keeps the names with the highest counts, and among equals the first in reading order.
class Ranking {
 public:
  struct Entry {
    std::size_t count;
    std::string order;
    std::string name;

    bool operator<(const Entry& other) const {
      return count != other.count ? count > other.count : order < other.order;
    }
  };

  explicit Ranking(std::size_t most) : most_(most) {}

  void offer(std::string_view name, std::size_t count = 1);
  const std::multiset<Entry>& entries() const { return entries_; }

 private:
  std::size_t most_;
  std::multiset<Entry> entries_;
};

class FamilyTally {
 public:
  // A name counts once, however often it is added.
  void add(std::string_view name);

  // An array of {name, members}: the largest families, then the rest under a null name. Null if
  // there are no names.
  Value largest(std::size_t most) const;

 private:
  std::pmr::monotonic_buffer_resource memory_;
  std::vector<std::string_view> entries_;  // a family's key, a separator, and the name
};

}  // namespace route_router::inventory

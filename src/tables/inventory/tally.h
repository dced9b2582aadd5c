// Any number of names, folded into their few largest families.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_pool.h"

namespace route_router::inventory {

// Keeps the names with the highest counts, and among equals the first in reading order.
class Ranking {
 public:
  struct Entry {
    std::size_t count;
    std::string order;
    std::string_view name;

    bool operator<(const Entry& other) const {
      return count != other.count ? count > other.count : order < other.order;
    }
  };

  explicit Ranking(std::size_t most) : most_(most) {}

  // The name must outlive the ranking.
  void offer(std::string_view name, std::size_t count = 1);
  const std::multiset<Entry>& entries() const { return entries_; }

 private:
  std::size_t most_;
  std::multiset<Entry> entries_;
};

struct Family {
  std::optional<std::string> name;  // none for all the smaller families together
  std::size_t members;
};

class FamilyTally {
 public:
  // Each name is added once, and must outlive the tally.
  void add(std::string_view name);

  // The largest families, and then the rest.
  std::vector<Family> largest(std::size_t most) const;

 private:
  struct Count {
    std::string_view name;
    std::size_t members;
  };

  TextPool keys_;
  TextArena widened_;
  std::vector<Count> counts_;  // in step with `keys_`
  std::size_t total_ = 0;
};

}  // namespace route_router::inventory

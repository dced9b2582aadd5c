// Some tables belong together though they are of no one family. Here each gets an id that is.
#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>

#include "base/text_pool.h"
#include "tables/inventory/inventory.h"

namespace route_router::inventory {

class Namesakes {
 public:
  // The tables must outlive this.
  explicit Namesakes(const Inventory& tables);

  // For a partition, the table at the root of its tree. For a shard that is numbered in
  // hexadecimal, its id with digits for those letters. Any other table stands for itself.
  std::string_view of(std::size_t table) const {
    const auto other = others_.find(table);
    return other == others_.end() ? tables_.id(table) : other->second;
  }

 private:
  void find_hexadecimal_shards();
  void find_roots();

  const Inventory& tables_;
  std::unordered_map<std::size_t, std::string_view> others_;
  TextArena arena_;
};

}  // namespace route_router::inventory

// Tables that draw on one sequence never get the same value from it. So a default of nextval()
// makes a column `generated` only where the sequence has one user.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/text_pool.h"

namespace route_router::inventory {

class SequenceUsers {
 public:
  void add(std::string_view sequence, std::size_t table) {
    const std::size_t number = sequences_.add(sequence);
    if (number == users_.size()) users_.push_back(table);
    if (users_[number] != table) users_[number] = kSeveral;
  }

  bool has_one_user(std::string_view sequence) const {
    const auto number = sequences_.find(sequence);
    return number && users_[*number] != kSeveral;
  }

 private:
  static constexpr std::size_t kSeveral = SIZE_MAX;

  TextPool sequences_;
  std::vector<std::size_t> users_;
};

}  // namespace route_router::inventory

// Tables that draw on one sequence never get the same value from it. So a column keeps the name
// of a sequence that has several users, and is `generated` where the sequence has one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/text_pool.h"
#include "flink/schema/definition.h"

namespace route_router::inventory {

class SequenceUsers {
 public:
  void add(std::string_view sequence, std::size_t table) {
    const std::size_t number = sequences_.add(sequence);
    if (number == users_.size()) users_.push_back(table);
    if (users_[number] != table) users_[number] = kSeveral;
  }

  // Once all users are added.
  void settle(schema::Column& column) const {
    const auto number = sequences_.find(column.sequence);
    if (!number) return;
    column.generated = users_[*number] != kSeveral;
    if (column.generated) column.sequence.clear();
  }

 private:
  static constexpr std::size_t kSeveral = SIZE_MAX;

  TextPool sequences_;
  std::vector<std::size_t> users_;
};

}  // namespace route_router::inventory

// What a proof may cost. Work is counted in steps, never in time, so the same rules always give the
// same findings. A step allocates a few bytes at most, so a budget bounds memory too.
#pragma once

#include <cstddef>

#include "base/interrupt.h"

namespace route_router::automaton {

struct OutOfBudget {};

class Budget {
 public:
  explicit Budget(std::size_t steps) : left_(steps) {}

  // Throws OutOfBudget.
  void spend(std::size_t steps = 1) {
    poll_interrupt();
    if (steps > left_) [[unlikely]] {
      left_ = 0;
      throw OutOfBudget();
    }
    left_ -= steps;
  }

  std::size_t left() const { return left_; }

 private:
  std::size_t left_;
};

}  // namespace route_router::automaton

// What several unit tests share.
#pragma once

#include <csignal>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "base/interrupt.h"

namespace route_router {

inline std::string times(std::string_view text, std::size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

// Runs `work` with an interrupt that arrives at the given poll; true if that stopped it.
template <typename Work>
bool is_interrupted(int poll, const Work& work) {
  struct Interrupt {};
  static constexpr std::sig_atomic_t kPending = 1;
  static int polls_left = 0;
  polls_left = poll;
  InterruptHook outer = std::exchange(interrupt_hook, {&kPending, [] {
                                                         if (--polls_left == 0) throw Interrupt();
                                                       }});
  bool stopped = false;
  try {
    work();
  } catch (const Interrupt&) {
    stopped = true;
  }
  interrupt_hook = outer;
  return stopped;
}

}  // namespace route_router

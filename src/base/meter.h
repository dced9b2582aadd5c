// Memory accounting for compiled rules. Much of a rule set is built on first use, so whatever owns
// memory records it in a Footprint, and the cache charges the change in their total across a call
// to the rule set that served it.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace route_router {

// The sum of all living footprints.
inline std::size_t metered_bytes = 0;

// While the footprints exceed this, whatever can be built again is dropped after use.
inline std::size_t meter_ceiling = kMaxCompiledBytes;

// Refuses rules that, though within the other limits, compile to more than kMaxCompiledBytes.
class CompiledSizeLimit {
 public:
  void check() const {
    if (metered_bytes <= limit_) return;
    throw Error(ErrorKind::kLimit,
                fmt::format("rules take more than {} MB to compile", kMaxCompiledBytes >> 20));
  }

 private:
  std::size_t limit_ = metered_bytes + kMaxCompiledBytes;
};

class Footprint {
 public:
  Footprint() = default;
  Footprint(Footprint&& other) noexcept : bytes_(std::exchange(other.bytes_, 0)) {}
  Footprint& operator=(Footprint&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Footprint() { metered_bytes -= bytes_; }

  // One heap block, with the allocator's overhead.
  void add(std::size_t bytes) {
    if (bytes == 0) return;
    bytes_ += bytes + 16;
    metered_bytes += bytes + 16;
  }

  void add(const std::string& text) {
    add(text.capacity() > std::string().capacity() ? text.capacity() + 1 : 0);
  }

  template <typename T>
  void add(const std::vector<T>& items) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items may be pointers.
    add(items.capacity() * sizeof(T));
  }

 private:
  std::size_t bytes_ = 0;
};

}  // namespace route_router

// Millions of short texts: keeping them, numbering them and sorting them, in ways that can be
// cancelled. They lie in a few large blocks. A standard container would take a heap block for each,
// and freeing those would hold up a cancelled query.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace route_router {

class TextArena {
 public:
  // A copy that lasts as long as the arena, wherever that is moved.
  std::string_view keep(std::string_view text);

 private:
  std::unique_ptr<std::pmr::monotonic_buffer_resource> memory_ =
      std::make_unique<std::pmr::monotonic_buffer_resource>();
};

// Numbers distinct texts from 0, in the order in which they first come.
class TextPool {
 public:
  std::uint32_t add(std::string_view text);
  std::optional<std::uint32_t> find(std::string_view text) const;

  std::string_view operator[](std::size_t number) const { return texts_[number]; }
  std::size_t size() const { return texts_.size(); }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = UINT32_MAX;  // of none

    bool is_free() const { return number == UINT32_MAX; }
  };

  std::size_t slot_of(std::string_view text, std::uint32_t hash) const;
  void grow();

  TextArena arena_;
  std::vector<std::string_view> texts_;
  std::vector<Slot> slots_ = std::vector<Slot>(16);  // a power of two, at most half in use
};

// Sorted texts lie all over memory, so a loop over them asks for the one so far ahead.
inline constexpr std::ptrdiff_t kPrefetched = 16;

// Without null, blank and repeated texts, in the order of their UTF-8 bytes.
std::vector<std::string_view> sorted_distinct(std::span<const std::string_view> texts);

}  // namespace route_router

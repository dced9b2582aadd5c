// Finds, among many patterns, the few that a text could match, at a cost that barely depends on
// their number. It never misses one; the caller tries each candidate.
//
// It goes by skeletons, which are the literals that a match must contain. A skeleton is text in
// ASCII lower case in which kGap stands for any text; whatever a node matches fits, in lower case,
// at least one of its skeletons. `db_\d+\.(a|b)` has `db_▒.a` and `db_▒.b`.
//
// A skeleton without gaps is keyed on its whole text. Any other is keyed on its rarest window of
// two to eight bytes and, if that one is still common, on one or two more that must occur too.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/groups.h"
#include "base/meter.h"
#include "regex/parser.h"

namespace route_router::regex {

inline constexpr char kGap = '\xFF';  // no UTF-8 text has this byte

using Skeletons = std::vector<std::string>;

Skeletons skeletons_of(const Node& node);

// The skeletons of one thing followed by another. Where there would be too many, the side with
// fewer becomes a gap.
Skeletons concatenate(Skeletons left, Skeletons right);

class LiteralIndex {
 public:
  struct Entry {
    std::string skeleton;
    std::uint32_t item;
  };

  // Appends an item's skeletons to `entries`. Past a budget of memory, an item gets just one, so
  // that it is a candidate more often.
  static void add(Skeletons skeletons, std::uint32_t item, std::vector<Entry>& entries);

  explicit LiteralIndex(const std::vector<Entry>& entries);

  // Fills `items` in ascending order, without repeats. `text` has at most kMaxTableIdBytes.
  void find(std::string_view text, std::vector<std::uint32_t>& items) const;

 private:
  // A key's bytes (or the hash of a whole text), mixed with its length.
  using Key = std::uint64_t;

  static constexpr std::uint32_t kNoSlot = UINT32_MAX;
  static constexpr std::uint32_t kListed = (1 << 18) - 1;

  struct Posting {
    std::uint32_t item;
    // The slots of further keys that must occur, or kNoSlot.
    std::uint32_t second = kNoSlot;
    std::uint32_t third = kNoSlot;
  };

  // Small, so that the table stays in the processor's cache. Keys that meet on one slot and have
  // the same tag count as one key.
  struct Slot {
    std::uint32_t tag : 14 = 0;  // 0 while free
    // The one item of a key that needs no further one, which saves a cache miss; or kListed.
    std::uint32_t item : 18 = kListed;
  };

  static constexpr std::size_t kPairs = 4096;

  static std::size_t pair_of(const char* text);
  std::uint32_t slot_of(Key key) const;
  std::uint32_t claim(Key key);
  std::uint32_t claim_window(std::string_view window);
  void collect(std::uint32_t slot, std::span<const std::uint32_t> hits,
               std::vector<std::uint32_t>& items) const;

  std::vector<Slot> slots_;   // open addressing, a power of two
  Groups<Posting> postings_;  // by slot, in the order of `second`
  std::vector<std::uint32_t> always_;
  // find() looks at a text in pairs of bytes. By a pair's hash: bit n is set if a window of n + 1
  // bytes may start with the pair, and bit n + 8 if one may start a byte before it.
  std::array<std::uint16_t, kPairs> lengths_{};
  bool has_whole_keys_ = false;
  bool has_windows_ = false;
  Footprint footprint_;
};

}  // namespace route_router::regex

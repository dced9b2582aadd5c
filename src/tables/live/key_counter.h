// Counts the distinct keys in a stream of any length, in bounded memory.
//
// A key is kept as a 96-bit fingerprint, so its length does not matter and its value is never
// stored. Among a billion keys, the chance that two share a fingerprint is below 1 in 10^11. The
// fingerprints are dealt into buckets, and a bucket that fills up goes to a temporary file. Equal
// keys fall into one bucket, so at the end the buckets are counted one at a time.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace route_router::live {

struct Fingerprint {
  static Fingerprint of(std::string_view key);
  auto operator<=>(const Fingerprint&) const = default;

  std::uint32_t words[3] = {};
};

// A key that came twice.
struct Repeat {
  std::uint32_t first_table;
  std::uint32_t second_table;
  Fingerprint key;
};

struct KeyCount {
  std::uint64_t rows = 0;
  std::uint64_t distinct = 0;
  // One between two tables is preferred. It does not depend on the order of a table's rows.
  std::optional<Repeat> example;
};

class KeyCounter {
 public:
  static constexpr std::size_t kBuckets = 1024;

  // The default makes 64 MB in all.
  explicit KeyCounter(std::size_t keys_per_bucket = 4096) : keys_per_bucket_(keys_per_bucket) {}
  KeyCounter(const KeyCounter&) = delete;
  KeyCounter& operator=(const KeyCounter&) = delete;
  ~KeyCounter();

  // Tables come in the order of their numbers. Both throw Error if the temporary file fails.
  void add(std::string_view key, std::uint32_t table);
  KeyCount finish();

 private:
  struct Entry {
    Fingerprint key;
    std::uint32_t table;
  };

  struct Bucket {
    std::vector<std::uint64_t> blocks;  // where its earlier entries are in the file
    std::vector<Entry> entries;
  };

  void spill(Bucket& bucket);

  std::size_t keys_per_bucket_;
  std::vector<Bucket> buckets_ = std::vector<Bucket>(kBuckets);
  int file_ = -1;
  std::uint64_t file_size_ = 0;
};

}  // namespace route_router::live

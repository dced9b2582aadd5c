#include "tables/live/key_counter.h"

#include <fcntl.h>
#include <md5.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <memory_resource>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::live {
namespace {

// A write that is cut short sets no errno.
[[noreturn]] void fail_on_file() {
  throw Error(ErrorKind::kLimit,
              fmt::format("a temporary file for the keys failed: {}",
                          std::strerror(errno != 0 ? errno : ENOSPC)),
              "Set TMPDIR to a folder with room for 16 bytes a row.");
}

// The file has no name, so nothing is left behind however the process ends.
int open_temporary_file() {
  const char* folder = std::getenv("TMPDIR");
  std::string path = fmt::format("{}/route_router.XXXXXX", folder != nullptr ? folder : "/tmp");
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0) fail_on_file();
  unlink(path.c_str());
  return file;
}

bool is_better_example(const Repeat& a, const Repeat& b) {
  const auto rank = [](const Repeat& repeat) {
    return std::tuple(repeat.first_table == repeat.second_table, repeat.first_table,
                      repeat.second_table, repeat.key);
  };
  return rank(a) < rank(b);
}

}  // namespace

// MD5 is the quickest digest of libmd. Nothing here depends on its strength against an attacker.
Fingerprint Fingerprint::of(std::string_view key) {
  MD5_CTX context;
  MD5Init(&context);
  MD5Update(&context, reinterpret_cast<const std::uint8_t*>(key.data()), key.size());
  std::uint8_t digest[MD5_DIGEST_LENGTH];
  MD5Final(digest, &context);
  Fingerprint fingerprint;
  std::memcpy(fingerprint.words, digest, sizeof fingerprint.words);
  return fingerprint;
}

KeyCounter::~KeyCounter() {
  if (file_ >= 0) close(file_);
}

void KeyCounter::add(std::string_view key, std::uint32_t table) {
  const Fingerprint fingerprint = Fingerprint::of(key);
  Bucket& bucket = buckets_[fingerprint.words[0] % kBuckets];
  if (bucket.entries.size() == keys_per_bucket_) spill(bucket);
  bucket.entries.push_back({fingerprint, table});
}

void KeyCounter::spill(Bucket& bucket) {
  if (file_ < 0) file_ = open_temporary_file();
  const std::size_t bytes = keys_per_bucket_ * sizeof(Entry);
  errno = 0;
  if (std::cmp_not_equal(write(file_, bucket.entries.data(), bytes), bytes)) fail_on_file();
  bucket.blocks.push_back(file_size_);
  file_size_ += bytes;
  bucket.entries.clear();
}

KeyCount KeyCounter::finish() {
  KeyCount count;
  std::vector<Entry> block(keys_per_bucket_);
  for (const Bucket& bucket : buckets_) {
    if (bucket.entries.empty()) continue;
    const auto hash = [](const Fingerprint& key) noexcept { return key.words[1]; };
    std::pmr::monotonic_buffer_resource memory;
    std::pmr::unordered_map<Fingerprint, std::uint32_t, decltype(hash)> first_tables(&memory);
    const auto count_entries = [&](const std::vector<Entry>& entries) {
      poll_interrupt();
      count.rows += entries.size();
      for (const Entry& entry : entries) {
        const auto [first, is_new] = first_tables.try_emplace(entry.key, entry.table);
        if (is_new) continue;
        const Repeat repeat = {first->second, entry.table, entry.key};
        if (!count.example || is_better_example(repeat, *count.example)) count.example = repeat;
      }
    };
    for (const std::uint64_t offset : bucket.blocks) {
      const std::size_t bytes = block.size() * sizeof(Entry);
      if (std::cmp_not_equal(pread(file_, block.data(), bytes, static_cast<off_t>(offset)),
                             bytes)) {
        fail_on_file();
      }
      count_entries(block);
    }
    count_entries(bucket.entries);
    count.distinct += first_tables.size();
  }
  return count;
}

}  // namespace route_router::live

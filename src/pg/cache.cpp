#include "pg/cache.h"

#include <algorithm>

#include "pg/datum.h"

namespace route_router::pg {
namespace {

// The entry's nodes in the list and the map, and its shared count.
constexpr std::size_t kBookkeepingBytes = 160;

}  // namespace

Cache cache;

std::shared_ptr<CacheEntry> Cache::get(Datum rules, const Version* version) {
  check_document_size(rules, "rules are");
  std::string_view content = payload_of(rules);
  const auto key_on = [&](std::string_view name) {
    return std::string(name).append(" ").append(content);
  };
  const auto find = [&](std::string_view name) {
    const auto found = by_key_.find(key_on(name));
    return found == by_key_.end() ? order_.end() : found->second;
  };
  // Rules that state no version are kept under the default one, and compiled once for both.
  auto found = find(version != nullptr ? version->name : kDefaultVersion);
  if (version == nullptr && (found == order_.end() || (*found)->rules.document().version)) {
    found = find(kAsInPipeline);
  }
  if (found != order_.end()) {
    count_hit();
    order_.splice(order_.begin(), order_, found);
    return order_.front();
  }

  ++counts_.misses;
  meter_ceiling = limit() + kMaxCompiledBytes;
  std::size_t before = metered_bytes;
  auto entry = std::make_shared<CacheEntry>(read_json(rules), version);
  const bool is_stated = version == nullptr && entry->rules.document().version;
  entry->key = key_on(is_stated ? kAsInPipeline : entry->rules.version().name);
  Order added = {entry};
  by_key_.emplace(entry->key, added.begin());
  order_.splice(order_.begin(), added);
  entry->cached = true;
  grow(*entry, metered_bytes - before + entry->key.size() + sizeof(CacheEntry) + kBookkeepingBytes);
  entry->first_bytes = entry->bytes;
  return entry;
}

void Cache::grow(CacheEntry& entry, std::size_t bytes) noexcept {
  entry.bytes += bytes;
  if (!entry.cached) return;
  counts_.bytes += bytes;
  // What cannot fit even alone must not push the others out first.
  if (entry.bytes > limit()) evict(by_key_.find(entry.key)->second);
  trim();
}

void Cache::shrink(CacheEntry& entry, std::size_t bytes) noexcept {
  // A call with two rule sets charges one of them for both.
  bytes = std::min(bytes, entry.bytes - entry.first_bytes);
  entry.bytes -= bytes;
  if (entry.cached) counts_.bytes -= bytes;
}

void Cache::trim() noexcept {
  while (counts_.bytes > limit()) evict(std::prev(order_.end()));
}

void Cache::reset() noexcept {
  while (!order_.empty()) evict(order_.begin());
  counts_ = {};
  ++generation_;
}

void Cache::evict(Order::iterator entry) noexcept {
  ++counts_.evictions;
  counts_.bytes -= (*entry)->bytes;
  (*entry)->cached = false;
  by_key_.erase((*entry)->key);
  order_.erase(entry);
}

}  // namespace route_router::pg

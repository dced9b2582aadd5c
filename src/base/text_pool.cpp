#include "base/text_pool.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"

namespace route_router {
namespace {

std::uint32_t short_hash(std::string_view text) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(text));
}

}  // namespace

std::string_view TextArena::keep(std::string_view text) {
  auto* bytes = static_cast<char*>(memory_->allocate(text.size(), 1));
  return {bytes, text.copy(bytes, text.size())};
}

std::size_t TextPool::slot_of(std::string_view text, std::uint32_t hash) const {
  for (std::size_t at = hash;; ++at) {
    at &= slots_.size() - 1;
    const Slot& slot = slots_[at];
    if (slot.is_free() || (slot.hash == hash && texts_[slot.number] == text)) return at;
  }
}

std::optional<std::uint32_t> TextPool::find(std::string_view text) const {
  const Slot& slot = slots_[slot_of(text, short_hash(text))];
  return slot.is_free() ? std::nullopt : std::optional(slot.number);
}

std::uint32_t TextPool::add(std::string_view text) {
  if (2 * texts_.size() >= slots_.size()) grow();
  const std::uint32_t hash = short_hash(text);
  Slot& slot = slots_[slot_of(text, hash)];
  if (slot.is_free()) {
    texts_.push_back(arena_.keep(text));
    slot = {hash, static_cast<std::uint32_t>(texts_.size() - 1)};
  }
  return slot.number;
}

void TextPool::grow() {
  std::vector<Slot> wider(2 * slots_.size());
  for (const Slot& slot : slots_) {
    poll_interrupt();
    if (slot.is_free()) continue;
    std::size_t at = slot.hash & (wider.size() - 1);
    while (!wider[at].is_free()) at = (at + 1) & (wider.size() - 1);
    wider[at] = slot;
  }
  slots_ = std::move(wider);
}

namespace {

struct Keyed {
  std::uint64_t key;
  std::string_view text;
};

// Appends the distinct texts in order. They agree in their first `depth` bytes. Sorting eight bytes
// at a time keeps the comparisons in the processor's cache, which whole texts would not.
void sort_distinct(std::span<Keyed> texts, std::size_t depth,
                   std::vector<std::string_view>& sorted) {
  const bool whole = depth > kMaxTableIdBytes;
  for (Keyed& each : texts) {
    if (texts.data() + texts.size() - &each > kPrefetched)
      __builtin_prefetch((&each)[kPrefetched].text.data());
    each.key = 0;
    for (std::size_t at = depth; at < depth + 8; ++at) {
      each.key =
          each.key << 8 | (at < each.text.size() ? static_cast<std::uint8_t>(each.text[at]) : 0);
    }
  }
  const auto before = [whole](const Keyed& a, const Keyed& b) {
    poll_interrupt();
    return whole ? a.text < b.text : a.key < b.key;
  };
  if (!std::is_sorted(texts.begin(), texts.end(), before))
    std::sort(texts.begin(), texts.end(), before);
  for (auto first = texts.begin(); first != texts.end();) {
    const auto last =
        std::find_if(first, texts.end(), [&](const Keyed& next) { return before(*first, next); });
    if (whole || last - first == 1 || first->text.size() < depth + 8) {
      sorted.push_back(first->text);
    } else {
      sort_distinct({first, last}, depth + 8, sorted);
    }
    first = last;
  }
}

}  // namespace

std::vector<std::string_view> sorted_distinct(std::span<const std::string_view> texts) {
  std::vector<Keyed> keyed;
  keyed.reserve(texts.size());
  for (std::string_view text : texts) {
    poll_interrupt();
    if (!trim(text).empty()) keyed.push_back({0, text});
  }
  std::vector<std::string_view> sorted;
  sorted.reserve(keyed.size());
  sort_distinct(keyed, 0, sorted);
  return sorted;
}

}  // namespace route_router

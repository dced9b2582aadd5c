#include "base/text_pool.h"

#include <functional>
#include <utility>

#include "base/interrupt.h"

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

}  // namespace route_router

#include "migration/sink_index.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "connectors/sink_facts.h"

namespace route_router::migration {
namespace {

// A spare name is this and a number.
constexpr std::string_view kSpareStem = "route_spare_";

}  // namespace

SinkIndex::SinkIndex(const Change& change, std::span<const std::string_view> existing)
    : connector_(change.sink()), old_numbers_(change.before.sinks().size()) {
  const TextPool& old_ids = change.before.sinks();
  const TextPool& new_ids = change.after.sinks();
  sinks_.reserve(old_ids.size() + new_ids.size() + existing.size());
  // Most names are spelled as their slot's key, and need no second copy.
  TextPool keys;
  TextPool other_spellings;
  const auto add = [&](std::string_view id) -> Sink& {
    poll_interrupt();
    const std::string name = connectors::downstream_name(connector_, id);
    const std::string key = connectors::downstream_key(connector_, id);
    if (contains(key, kSpareStem)) taken_spares_.insert(key);
    const std::uint32_t slot = keys.add(key);
    return sinks_.emplace_back(
        Sink{id, name == key ? 2 * slot : 2 * other_spellings.add(name) + 1, slot});
  };
  for (std::size_t sink = 0; sink < new_ids.size(); ++sink) add(new_ids[sink]).is_new = true;
  for (std::size_t sink = 0; sink < old_ids.size(); ++sink) {
    poll_interrupt();
    old_numbers_[sink] = new_ids.find(old_ids[sink]).value_or(sinks_.size());
    if (old_numbers_[sink] == sinks_.size()) add(old_ids[sink]);
    sinks_[old_numbers_[sink]].is_old = true;
  }
  for (std::string_view id : existing) add(trim(id)).is_listed = true;
  slot_count_ = keys.size();
  name_count_ = 2 * std::max(keys.size(), other_spellings.size());
}

std::string SinkIndex::spare_beside(std::string_view id) {
  const std::string stem = std::string(id.substr(0, id.rfind('.') + 1)).append(kSpareStem);
  for (;;) {
    poll_interrupt();
    std::string spare = stem + std::to_string(++spares_);
    if (!taken_spares_.contains(connectors::downstream_key(connector_, spare))) return spare;
  }
}

}  // namespace route_router::migration

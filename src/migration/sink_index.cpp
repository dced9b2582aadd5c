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

SinkIndex::SinkIndex(const Change& change, const ExistingTables& existing,
                     std::span<const std::string_view> of_other_jobs)
    : connector_(change.sink()), existing_(existing), old_numbers_(change.before.sinks().size()) {
  const TextPool& old_ids = change.before.sinks();
  const TextPool& new_ids = change.after.sinks();
  sinks_.reserve(old_ids.size() + new_ids.size() + existing.ids().size() + of_other_jobs.size());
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
    // The list is of the new sink, which says nothing about the tables of another.
    sinks_[old_numbers_[sink]].is_missing =
        !change.changes_sink_type() && existing.lacks(old_ids[sink]);
  }
  for (std::string_view id : existing.ids()) add(id).is_listed = true;
  for (std::string_view id : of_other_jobs) add(id).of_other_job = true;
  slot_count_ = keys.size();
  name_count_ = 2 * std::max(keys.size(), other_spellings.size());
}

std::string SinkIndex::spare_beside(std::string_view id) {
  const std::string stem = std::string(id.substr(0, id.rfind('.') + 1)).append(kSpareStem);
  for (;;) {
    poll_interrupt();
    std::string spare = stem + std::to_string(++spares_);
    const bool taken = taken_spares_.contains(connectors::downstream_key(connector_, spare));
    if (!taken && !existing_.lists(spare)) return spare;
  }
}

}  // namespace route_router::migration

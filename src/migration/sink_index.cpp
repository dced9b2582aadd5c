#include "migration/sink_index.h"

#include <algorithm>
#include <string>

#include "base/interrupt.h"
#include "base/text_pool.h"
#include "connectors/sink_facts.h"

namespace route_router::migration {

SinkIndex::SinkIndex(const Change& change, const ExistingTables& existing,
                     std::span<const std::string_view> of_other_jobs, SpareNames& spare_names)
    : old_numbers_(change.before.sinks().size()) {
  const std::optional<connectors::Connector>& connector = change.sink();
  const TextPool& old_ids = change.before.sinks();
  const TextPool& new_ids = change.after.sinks();
  sinks_.reserve(old_ids.size() + new_ids.size() + existing.ids().size() + of_other_jobs.size());
  // Most names are spelled as their slot's key, and need no second copy.
  TextPool keys;
  TextPool other_spellings;
  const auto add = [&](std::string_view id) -> Sink& {
    poll_interrupt();
    const std::string name = connectors::downstream_name(connector, id);
    const std::string key = connectors::downstream_key(connector, id);
    spare_names.avoid(key);
    const std::uint32_t slot = keys.add(key);
    return sinks_.emplace_back(
        Sink{id, name == key ? 2 * slot : 2 * other_spellings.add(name) + 1, slot});
  };
  for (std::size_t sink = 0; sink < new_ids.size(); ++sink) add(new_ids[sink]).is_new = true;
  // The list is of the new sink, and says nothing about the tables of another.
  const bool same_system = !change.changes_sink_type();
  for (std::size_t sink = 0; sink < old_ids.size(); ++sink) {
    poll_interrupt();
    old_numbers_[sink] = new_ids.find(old_ids[sink]).value_or(sinks_.size());
    if (old_numbers_[sink] == sinks_.size()) add(old_ids[sink]);
    sinks_[old_numbers_[sink]].is_old = true;
    sinks_[old_numbers_[sink]].is_missing = same_system && existing.lacks(old_ids[sink]);
  }
  for (const std::string_view id : existing.ids()) add(id).is_listed = true;
  for (const std::string_view id : of_other_jobs) add(id).of_other_job = true;
  for (std::size_t name = 0; name < existing.bare_names().size(); ++name) {
    poll_interrupt();
    spare_names.avoid(existing.bare_names()[name]);
  }
  slot_count_ = keys.size();
  name_count_ = 2 * std::max(keys.size(), other_spellings.size());
}

}  // namespace route_router::migration

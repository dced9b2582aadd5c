#include "audit/migration/sink_index.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/sinks.h"

namespace route_router::migration {
namespace {

constexpr std::string_view kSparePrefix = "route_";
// How much of a table's own name is kept. With the rest, that stays within PostgreSQL's 63 bytes.
constexpr std::size_t kKeptBytes = 28;

}  // namespace

SpareNames::SpareNames(std::size_t job_number) : prefix_(kSparePrefix) {
  if (job_number > 0) prefix_ += fmt::format("job{}_", job_number);
}

void SpareNames::avoid(std::string_view downstream_key) {
  const std::string_view name = bare_name_of(downstream_key);
  if (name.starts_with(kSparePrefix)) taken_.add(name);
}

std::string_view SpareNames::for_cycle(std::string_view id) {
  for (;;) {
    poll_interrupt();
    const std::string name = fmt::format("{}spare_{}", prefix_, ++cycles_);
    if (!taken_.find(name)) return cycle_names_.keep(beside(id, name));
  }
}

std::string SpareNames::for_table(std::string_view id, std::string_view purpose, std::size_t number,
                                  std::string_view tag) const {
  std::string stem = fmt::format("{}{}_{}_", prefix_, purpose, number);
  for (const char c : bare_name_of(id).substr(0, kKeptBytes - tag.size())) {
    if (is_ascii_alnum(c) || c == '_') stem += ascii_lower(c);
  }
  if (!tag.empty()) stem.append("_").append(tag);
  std::string name = stem;
  for (std::size_t attempt = 2; taken_.find(name); ++attempt) {
    poll_interrupt();
    name = fmt::format("{}_{}", stem, attempt);
  }
  return beside(id, name);
}

SinkIndex::SinkIndex(const Change& change, const ExistingTables& existing,
                     std::span<const std::string_view> of_other_jobs, SpareNames& spare_names)
    : old_numbers_(change.before.sinks().size()) {
  const std::optional<connectors::Connector>& connector = change.sink();
  const TextPool& old_ids = change.before.sinks();
  const TextPool& new_ids = change.after.sinks();
  sinks_.reserve(old_ids.size() + new_ids.size() + existing.ids().size() + of_other_jobs.size());
  const auto add = [&](std::string_view id) -> Sink& {
    poll_interrupt();
    return sinks_.emplace_back(Sink{id, kNone, kNone});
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
  const std::size_t routed = sinks_.size();
  for (const std::string_view id : existing.ids()) add(id).is_listed = true;
  for (const std::string_view id : of_other_jobs) add(id).of_other_job = true;
  for (std::size_t name = 0; name < existing.bare_names().size(); ++name) {
    poll_interrupt();
    spare_names.avoid(existing.bare_names()[name]);
  }

  // Most keys are spelled as a routed id, and most names as their key. That one's number then
  // stands for them, and they need no second copy.
  TextPool other_keys;
  TextPool other_names;
  const auto slot_for = [&](const std::string& key) -> std::uint32_t {
    if (const std::optional<std::uint32_t> sink = new_ids.find(key)) return *sink;
    if (const std::optional<std::uint32_t> sink = old_ids.find(key)) return old_numbers_[*sink];
    return routed + other_keys.add(key);
  };
  for (std::uint32_t number = 0; number < sinks_.size(); ++number) {
    poll_interrupt();
    Sink& sink = sinks_[number];
    const std::string name = connectors::downstream_name(connector, sink.id);
    const std::string key = connectors::downstream_key(connector, sink.id);
    spare_names.avoid(key);
    sink.slot = number < routed && key == sink.id ? number : slot_for(key);
    sink.name = name == key ? 2 * sink.slot : 2 * other_names.add(name) + 1;
  }
  slot_count_ = routed + other_keys.size();
  name_count_ = 2 * std::max(slot_count_, other_names.size());
}

}  // namespace route_router::migration

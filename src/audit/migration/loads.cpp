#include "audit/migration/loads.h"

#include <algorithm>
#include <string>
#include <utility>

#include "audit/migration/sink_changes.h"
#include "base/interrupt.h"
#include "flink/connectors/sink_facts.h"

namespace route_router::migration {
namespace {

using Reason = Load::Reason;

// What is known of a name downstream. Unlike a slot, a name has one letter case: a statement must
// name a table that is there on any server.
struct Name {
  bool exists() const { return filled || (!renamed_away && (listed || written)); }

  std::uint32_t load = kNone;
  bool written = false;  // by the old job, and not known to be missing
  bool listed = false;
  bool wanted = false;
  bool of_other_job = false;
  bool renamed_away = false;
  bool filled = false;   // by a rename
  bool settled = false;  // is a leftover already, or must not become one
};

std::optional<Reason> reason_to_fill(const Step& step) {
  if (step.target == Target::kFilledByRename) return std::nullopt;
  switch (step.action) {
    case Action::kReload:
      return Reason::kReload;
    case Action::kMerge:
      return Reason::kMerge;
    case Action::kSplit:
      return Reason::kSplit;
    case Action::kCreate:
      return Reason::kCreate;
    default:
      return std::nullopt;
  }
}

class LoadFinder {
 public:
  LoadFinder(const Change& change, const SinkIndex& sinks, std::span<const Step> steps)
      : change_(change),
        sink_change_(sink_change_of(change)),
        sinks_(sinks),
        steps_(steps),
        names_(sinks.name_count()),
        first_names_(sinks.slot_count(), kNone),
        has_twins_(sinks.slot_count()) {}

  Loads run() {
    read_names();
    for_each_step([&](const Step& step) {
      if (const std::optional<Reason> reason = reason_to_fill(step)) need(step.to, *reason);
    });
    add_changed_sinks();
    // The tables of the old sink stay as they are if the new one is another system.
    if (!sink_change_.of_type()) {
      for_each_step([&](const Step& step) { look_behind(step); });
      for_each_step([&](const Step& step) { offer_model(step); });
    }
    if (!result_.loads.empty()) group_by_load();
    return std::move(result_);
  }

 private:
  template <typename Visit>
  void for_each_step(const Visit& visit) const {
    for (const Step& step : steps_) {
      poll_interrupt();
      visit(step);
    }
  }

  Name& name_of(std::uint32_t sink) { return names_[sinks_[sink].name]; }

  void read_names() {
    for (const SinkIndex::Sink& sink : sinks_.all()) {
      poll_interrupt();
      Name& name = names_[sink.name];
      name.written |= sink.is_old && !sink.is_missing && !sink_change_.of_type();
      name.listed |= sink.is_listed;
      name.wanted |= sink.is_new;
      name.of_other_job |= sink.of_other_job;
      if (first_names_[sink.slot] == kNone) first_names_[sink.slot] = sink.name;
      if (first_names_[sink.slot] != sink.name) has_twins_[sink.slot] = true;
    }
    for_each_step([&](const Step& step) {
      if (step.action == Action::kFix && step.from != kNone) name_of(step.from).settled = true;
      if (step.action != Action::kRename) return;
      name_of(step.from).renamed_away = true;
      name_of(step.to).filled = true;
    });
  }

  bool can_rename_to(std::string_view id) const {
    const std::string_view other = id.ends_with('a') ? "b" : "a";
    const std::string beside = std::string(id.substr(0, id.rfind('.') + 1)).append(other);
    return connectors::rename_statement(change_.sink(), beside, id).has_value();
  }

  void need(std::uint32_t sink, Reason reason) {
    Name& name = name_of(sink);
    if (name.load == kNone) {
      name.load = result_.loads.size();
      result_.loads.push_back({.sink = sinks_[sink].id,
                               .model = name.exists() ? sinks_[sink].id : "",
                               .exists = name.exists(),
                               .was_written = name.written && !name.renamed_away,
                               .is_shared = name.of_other_job,
                               .can_swap = !name.of_other_job && can_rename_to(sinks_[sink].id),
                               .has_twin = has_twins_[sinks_[sink].slot],
                               .needs_rename = name.renamed_away});
    }
    Load& load = result_.loads[name.load];
    load.reason = std::max(load.reason, reason);
  }

  void add_changed_sinks() {
    if (!sink_change_.of_type() && !sink_change_.of_topic_options()) return;
    for (std::uint32_t sink = 0; sink < change_.after.sinks().size(); ++sink) {
      poll_interrupt();
      if (!sink_change_.of_type() && !sink_change_.topic_of(sinks_[sink].id)) continue;
      need(sink, Reason::kSinkChange);
      Load& load = result_.loads[name_of(sink).load];
      load.exists = name_of(sink).listed;
      load.was_written = false;
    }
  }

  // The table that a step leaves is rebuilt without those rows if it stays in use, or is left over.
  void look_behind(const Step& step) {
    if (step.from == kNone || step.action == Action::kFix || step.action == Action::kKeep) return;
    Name& name = name_of(step.from);
    if (!name.written || name.renamed_away) return;
    if (name.wanted) {
      need(step.from, step.action == Action::kRetire ? Reason::kUnreadRows : Reason::kLeftRows);
    } else if (!step.old_shared && !std::exchange(name.settled, true)) {
      result_.leftovers.push_back({sinks_[step.from].id, step.old_refused || step.old_stays});
    }
  }

  // An old sink that is left over shows the columns better than a table that had other sources.
  void offer_model(const Step& step) {
    if (step.from == kNone || !reason_to_fill(step) || step.old_refused) return;
    const Name& old = name_of(step.from);
    Load& load = result_.loads[name_of(step.to).load];
    if (!old.written || old.renamed_away) return;
    if (load.model.empty() ||
        (!old.wanted && (!load.was_written || load.reason != Reason::kMerge))) {
      load.model = sinks_[step.from].id;
    }
  }

  void group_by_load() {
    const std::size_t count = result_.loads.size();
    result_.sources = Groups<std::uint32_t>(count, [&](const auto& put) {
      std::vector<std::uint32_t> last_table(count, kNone);
      for (std::uint32_t table = 0; table < change_.after.size(); ++table) {
        poll_interrupt();
        for (const inventory::Delivery& delivery : change_.after.deliveries(table)) {
          const std::uint32_t load = name_of(SinkIndex::of_new(delivery.sink)).load;
          if (load != kNone && std::exchange(last_table[load], table) != table) put(load, table);
        }
      }
    });
    result_.steps = Groups<std::uint32_t>(count, [&](const auto& put) {
      for_each_step([&](const Step& step) {
        if (reason_to_fill(step)) put(name_of(step.to).load, &step - steps_.data());
      });
    });
  }

  const Change& change_;
  SinkChange sink_change_;
  const SinkIndex& sinks_;
  std::span<const Step> steps_;
  std::vector<Name> names_;
  std::vector<std::uint32_t> first_names_;  // for each slot
  std::vector<bool> has_twins_;
  Loads result_;
};

}  // namespace

Loads find_loads(const Change& change, const SinkIndex& sinks, std::span<const Step> steps) {
  return LoadFinder(change, sinks, steps).run();
}

}  // namespace route_router::migration

#include "audit/migration/plan.h"

#include <algorithm>
#include <utility>

#include "audit/migration/sink_changes.h"
#include "audit/migration/source_changes.h"
#include "base/interrupt.h"
#include "base/sha256.h"
#include "base/text.h"
#include "flink/connectors/sinks.h"
#include "flink/pipeline/canonical_text.h"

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
  bool must_last = false;  // it has rows of a table that is still read, or deleted rows
  bool filled = false;     // by a rename
  bool settled = false;    // it is a leftover or frozen already, or must not become a leftover
};

std::optional<Reason> reason_to_fill(const Step& step) {
  if (step.target == Target::kFilledByRename) return std::nullopt;
  switch (step.action) {
    case Action::kReload:
      return step.obstacle == Obstacle::kTransform ? Reason::kTransform : Reason::kReload;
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
      if (const std::optional<Reason> reason = reason_to_fill(step)) add_load(step.to, *reason);
    });
    add_changed_sinks();
    // The tables of the old sink stay as they are if the new one is another system.
    if (!sink_change_.of_type()) {
      for_each_step([&](const Step& step) { handle_old_table(step); });
      for_each_step([&](const Step& step) { note_frozen(step); });
    }
    for (Load& load : result_.loads) load.way = way_to(load);
    note_own_rows();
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

  Load::Way way_to(const Load& load) const {
    poll_interrupt();
    const auto problem =
        connectors::check_sink_name(change_.sink(), load.sink, version_of(change_.after));
    if (problem && problem->certain) return Load::Way::kRefused;
    const std::string other = beside(load.sink, load.sink.ends_with('a') ? "b" : "a");
    if (!load.is_shared && connectors::rename_statement(change_.sink(), other, load.sink))
      return Load::Way::kSpare;
    return load.reason == Reason::kLeftRows ? Load::Way::kByHand : Load::Way::kInPlace;
  }

  void add_load(std::uint32_t sink, Reason reason) {
    Name& name = name_of(sink);
    if (name.load == kNone) {
      name.load = result_.loads.size();
      result_.loads.push_back({.sink = sinks_[sink].id,
                               .exists = name.exists(),
                               .was_written = name.written && !name.renamed_away,
                               .is_shared = name.of_other_job,
                               .has_twin = has_twins_[sinks_[sink].slot]});
    }
    Load& load = result_.loads[name.load];
    load.reason = std::max(load.reason, reason);
  }

  void add_changed_sinks() {
    if (!sink_change_.of_type() && !sink_change_.of_topic_options()) return;
    for (std::uint32_t sink = 0; sink < change_.after.sinks().size(); ++sink) {
      poll_interrupt();
      if (!sink_change_.of_type() && !sink_change_.topic_of(sinks_[sink].id)) continue;
      add_load(sink, Reason::kSinkChange);
      Load& load = result_.loads[name_of(sink).load];
      load.exists = name_of(sink).listed;
      load.was_written = false;
    }
  }

  // Whether the step leaves a table of the old job's behind under its name.
  bool leaves_table(const Step& step) {
    if (step.from == kNone || step.action == Action::kFix || step.action == Action::kKeep)
      return false;
    return name_of(step.from).written && !name_of(step.from).renamed_away;
  }

  // Rows of tables that the new job does not read are in no other sink, so they cause no rebuild.
  bool is_unread(const Step& step) const {
    return std::ranges::any_of(
        step.tables, [&](std::uint32_t table) { return change_.after.deliveries(table).empty(); });
  }

  // The table that a step leaves is rebuilt without those rows if it stays in use, or is left over.
  void handle_old_table(const Step& step) {
    if (!leaves_table(step)) return;
    Name& name = name_of(step.from);
    if (name.wanted) {
      if (!is_unread(step)) add_load(step.from, Reason::kLeftRows);
      return;
    }
    if (std::exchange(name.settled, true)) return;
    if (step.old_shared) return result_.left_to_others.push_back(sinks_[step.from].id);
    result_.leftovers.push_back({sinks_[step.from].id, step.old_refused || step.old_stays});
  }

  void note_frozen(const Step& step) {
    if (!leaves_table(step)) return;
    Name& name = name_of(step.from);
    if (name.wanted && name.load == kNone && !std::exchange(name.settled, true))
      result_.frozen.push_back(sinks_[step.from].id);
  }

  // A sink all of whose tables leave the job is meant to go, with its rows.
  void note_own_rows() {
    std::set<std::uint32_t> sinks;
    for (std::uint32_t table = 0; table < change_.before.size(); ++table) {
      poll_interrupt();
      const bool is_read = !change_.after.deliveries(table).empty();
      const bool has_deleted_rows =
          change_.transforms != nullptr && change_.transforms->kept_deleted_rows(table);
      for (const inventory::Delivery& delivery : change_.before.deliveries(table)) {
        const std::uint32_t sink = sinks_.of_old(delivery.sink);
        name_of(sink).must_last |= is_read || has_deleted_rows;
        if (!is_read || has_deleted_rows) sinks.insert(sink);
      }
    }
    for (const std::uint32_t sink : sinks) {
      poll_interrupt();
      const Name& name = name_of(sink);
      if (!name.written || name.renamed_away) continue;
      if (name.load == kNone) {
        if (name.must_last && !name.wanted && !name.of_other_job)
          result_.with_own_rows.insert(sinks_[sink].id);
      } else if (result_.loads[name.load].way == Load::Way::kSpare) {
        result_.with_own_rows.insert(result_.loads[name.load].sink);
      }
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

// The parts of a step's note, which tells an operator how to take it and what to check first.

const char* procedure(const Step& step) {
  switch (step.action) {
    case Action::kFix:
      return "These tables would stop the new job. Correct the rule or exclude them, then plan "
             "again.";
    case Action::kKeep:
      return "Both ids are one table downstream, so no data moves.";
    case Action::kRename:
      if (step.leads_to_spare) {
        return "Stop the job first. The renames form a cycle, so this table waits under a spare "
               "name.";
      }
      return step.leaves_spare ? "This ends the cycle: the table leaves its spare name."
                               : "Stop the job first, and rename before the new job starts.";
    case Action::kRetire:
      if (step.failing_table) return "The new job does not read these tables.";
      if (step.old_shared) return "These tables no longer reach the old sink.";
      return step.old_stays ? "The old sink stays in use, but the rows of these tables stop "
                              "changing there. If they must go, snapshot its remaining sources "
                              "into an empty table, compare, and swap."
                            : "These tables no longer reach the old sink. Keep it until its "
                              "readers have moved.";
    case Action::kReload:
      if (step.target != Target::kFilledByRename) break;
      return "An earlier step has filled it from the same sources, so there is nothing to load.";
    case Action::kCreate:
      if (step.target != Target::kFree) break;
      return "The new job creates the sink. Snapshot these tables to give it their existing rows.";
    case Action::kMerge:
    case Action::kSplit:
      break;
  }
  if (step.new_shared) {
    return "Another job writes the new sink, so do not replace it: snapshot these tables into it.";
  }
  return "Snapshot every source of the new sink into an empty table, compare, and swap it in. Keep "
         "any table that it replaces. Do not copy rows between sinks: that revives deleted rows "
         "and can overwrite newer ones.";
}

const char* fate_of_old_table(const Step& step) {
  if (step.old_shared) return " Another job writes the old table, or did, so leave it in place.";
  if (step.old_missing) {
    return step.obstacle == Obstacle::kOldMissing
               ? ""
               : " The list of existing tables lacks the old one.";
  }
  if (step.action == Action::kSplit && step.old_stays) {
    return " The old sink stays in use and keeps the rows of these tables: rebuild it the same "
           "way.";
  }
  const bool loads =
      step.action >= Action::kReload && step.action <= Action::kSplit && step.from != step.to;
  return loads ? " Keep the old table until its readers have moved." : "";
}

std::string savepoint_advice(const Step& step, const Change& change) {
  if (!step.savepoint_ok) return "";
  if (step.restore == Restore::kUnaffected) {
    return " This step does not keep a savepoint from being restored.";
  }
  std::string advice = " " + restore_advice(step.restore, version_of(change.after));
  if (!*step.savepoint_ok) advice.append(" Restart without state. ").append(restart_cost(change));
  return advice;
}

std::string tag_of(const Change& change) {
  Sha256 hash;
  for (const inventory::RoutedTables* side : {&change.before, &change.after}) {
    hash.add(version_of(*side).name).add(pipeline::canonical_text(side->rules.document()));
  }
  return hash.finish().substr(0, 8);
}

}  // namespace

Plan::Plan(const Change& change, const ExistingTables& existing,
           std::span<const std::string_view> of_other_jobs, std::size_t job_number)
    : change_(change), tag_(tag_of(change)), spare_names_(job_number) {
  SinkIndex sinks(change, existing, of_other_jobs, spare_names_);
  schedule_ = schedule(change, sinks, spare_names_);
  loads_ = LoadFinder(change, sinks, steps()).run();
  if (change.changes_sink_type()) restore_ = Restore::kWrongTable;
  const std::optional<SourceChange> source =
      find_source_change(change.before.rules, change.after.rules);
  if (source && source->loses_position) restore_ = Restore::kOtherLog;
  for (const Step& step : steps()) {
    poll_interrupt();
    restore_ = std::max(restore_, step.restore);
  }
}

std::vector<std::string_view> Plan::source_tables(const Step& step) const {
  std::vector<std::string_view> ids;
  ids.reserve(step.tables.size());
  for (std::uint32_t table : step.tables) ids.push_back(change_.after.tables.id(table));
  return ids;
}

std::optional<std::string> Plan::statement(const Step& step) const {
  if (step.action != Action::kRename || !step.old_sink || !step.new_sink) return std::nullopt;
  return connectors::rename_statement(change_.sink(), *step.old_sink, *step.new_sink);
}

std::optional<std::string> Plan::undo(const Step& step) const {
  Step reverse = step;
  std::swap(reverse.old_sink, reverse.new_sink);
  return statement(reverse);
}

std::span<const Step> Plan::renames() const {
  const auto is_rename = [](const Step& step) { return step.action == Action::kRename; };
  const auto first = std::ranges::find_if(steps(), is_rename);
  return {first, std::find_if_not(first, steps().end(), is_rename)};
}

std::string Plan::target_of_load(std::size_t load) const {
  const Load& own = loads()[load];
  return own.way == Load::Way::kSpare ? spare_names_.for_table(own.sink, "load", load + 1)
                                      : std::string(own.sink);
}

std::vector<std::uint32_t> Plan::loaded_tables() const {
  std::vector<bool> is_loaded(change_.after.size());
  for (std::size_t load = 0; load < loads().size(); ++load) {
    poll_interrupt();
    if (!loads()[load].runs()) continue;
    for (const std::uint32_t table : sources_of_load(load)) is_loaded[table] = true;
  }
  std::vector<std::uint32_t> tables;
  for (std::uint32_t table = 0; table < is_loaded.size(); ++table) {
    if (is_loaded[table]) tables.push_back(table);
  }
  return tables;
}

const char* why_no_rename(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::kSinkType:
      return "No rename: the type of the sink changes. ";
    case Obstacle::kTransform:
      return "The columns, key or rows of these tables change, and the old table would keep what "
             "it has. ";
    case Obstacle::kOldMissing:
      return "No rename: the list of existing tables lacks the old one. ";
    case Obstacle::kOtherJob:
      return "No rename: another job writes one of the two tables. ";
    case Obstacle::kRefusedName:
      return "No rename: the sink refuses the new name, so correct the rule first. ";
    case Obstacle::kUnsupported:
      return "No rename: the sink cannot rename this table, or not into another database. ";
    case Obstacle::kLetterCase:
      return "No rename: another sink differs only in letter case, and may be the same table. ";
    case Obstacle::kNameTaken:
      return "No rename: the new name is taken. ";
    case Obstacle::kRenamedAway:
      return "No rename: an earlier step gives the old table another name. ";
    case Obstacle::kNone:
      break;
  }
  return "";
}

std::string Plan::note(const Step& step) const {
  std::string note = std::string(why_no_rename(step.obstacle)) + procedure(step);
  if (step.action == Action::kMerge) {
    note += " Check the primary keys first: rows with equal keys overwrite each other.";
  }
  note += fate_of_old_table(step);
  if (step.failing_table) {
    note += fmt::format(" Routing fails under the {}.",
                        change_.error(*step.failing_table).value_or("rules"));
  }
  if (step.old_refused) note += " The sink refuses the old name, so check that this table exists.";
  if (step.stale_data) note += " The new sink already exists and may hold stale rows.";
  return note + savepoint_advice(step, change_);
}

}  // namespace route_router::migration

#include "audit/migration/notes.h"

#include "base/text.h"

namespace route_router::migration {

const char* why_no_rename(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::kSinkType:
      return "No rename: the type of the sink changes. ";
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

namespace {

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
  if (step.old_shared) return " Another job writes the old table, so leave it in place.";
  if (step.old_missing) {
    return step.obstacle == Obstacle::kOldMissing
               ? ""
               : " The list of existing tables lacks the old one.";
  }
  if (step.action == Action::kSplit && step.old_stays) {
    return " The old sink stays in use and keeps the rows of these tables: rebuild it the same "
           "way.";
  }
  const bool loads = step.action >= Action::kReload && step.action <= Action::kSplit;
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

}  // namespace

std::string note_for(const Step& step, const Change& change) {
  std::string note = std::string(why_no_rename(step.obstacle)) + procedure(step);
  if (step.action == Action::kMerge) {
    note += " Check the primary keys first: rows with equal keys overwrite each other.";
  }
  note += fate_of_old_table(step);
  if (step.failing_table) {
    note += fmt::format(" Routing fails under the {}.",
                        change.error(*step.failing_table).value_or("rules"));
  }
  if (step.old_refused) note += " The sink refuses the old name, so check that this table exists.";
  if (step.stale_data) note += " The new sink already exists and may hold stale rows.";
  return note + savepoint_advice(step, change);
}

}  // namespace route_router::migration

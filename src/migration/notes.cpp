#include "migration/notes.h"

namespace route_router::migration {
namespace {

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

const char* procedure(const Step& step) {
  switch (step.action) {
    case Action::kFix:
      return "These tables would stop the new job. Correct the rule or exclude them, then plan "
             "again.";
    case Action::kKeep:
      return "Both ids are one table downstream, so no data moves.";
    case Action::kRename:
      if (step.leads_to_spare()) {
        return "Stop the job first. The renames form a cycle, so this table waits under a spare "
               "name.";
      }
      return step.leaves_spare ? "This ends the cycle: the table leaves its spare name."
                               : "Stop the job first, and rename before the new job starts.";
    case Action::kRetire:
      if (step.failing_table) return "The new job does not read these tables.";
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
  return "Snapshot every source of the new sink into an empty table, compare, and swap it in. Keep "
         "any table that it replaces. Do not copy rows between sinks: that revives deleted rows "
         "and can overwrite newer ones.";
}

const char* savepoint_advice(const Step& step) {
  if (!step.savepoint_ok) return "";
  if (!*step.savepoint_ok) {
    return " A savepoint cannot be restored: its state does not know this table under its new "
           "name. Restart without state.";
  }
  return step.switches_silently ? " A savepoint can be restored, but new rows then switch sinks "
                                  "silently, without the earlier ones."
                                : " This step does not keep a savepoint from being restored.";
}

}  // namespace

std::string note_for(const Step& step, const std::optional<std::string>& error) {
  std::string note = std::string(why_no_rename(step.obstacle)) + procedure(step);
  if (step.action == Action::kMerge) {
    note += " Check the primary keys first: rows with equal keys overwrite each other.";
  }
  if (step.action == Action::kSplit && step.old_stays) {
    note +=
        " The old sink stays in use and keeps the rows of these tables: rebuild it the same way.";
  } else if (step.action >= Action::kReload && step.action <= Action::kSplit) {
    note += " Keep the old table until its readers have moved.";
  }
  if (error) note += " Routing fails under the " + *error + ".";
  if (step.old_refused) note += " The sink refuses the old name, so check that this table exists.";
  if (step.stale_data) note += " The new sink already exists and may hold stale rows.";
  return note + savepoint_advice(step);
}

}  // namespace route_router::migration

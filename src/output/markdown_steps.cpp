#include "output/markdown_steps.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "audit/migration/runbook.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "output/markdown_commands.h"
#include "output/markdown_text.h"
#include "output/wording.h"

namespace route_router::output {
namespace {

using migration::Action;
using migration::Step;
using Put = std::function<void(const std::string&)>;

// What a report shows of each kind. It goes on to the end of a cycle of renames that is near, and
// else stops before that cycle.
constexpr std::size_t kShownSteps = 25;
constexpr std::size_t kShownToEndCycle = 100;
constexpr std::size_t kShownLoadBytes = 30000;
// A runbook has sections of about this many renames.
constexpr std::size_t kRenamesInSection = 200;

constexpr std::string_view kUndoLead = "To undo, once any later steps are undone:";

// Where the sections of renames may end: after `least` steps, or later if a cycle is open then.
// If that would be after `most`, before the cycle.
std::size_t cut_between_cycles(std::span<const Step> renames, std::size_t least, std::size_t most) {
  std::size_t cut = 0;
  bool in_cycle = false;
  for (std::size_t step = 0; step < std::min(renames.size(), most) && cut < least; ++step) {
    poll_interrupt();
    in_cycle = renames[step].leads_to_spare || (in_cycle && !renames[step].leaves_spare);
    if (!in_cycle) cut = step + 1;
  }
  return cut;
}

std::string sink_cell(std::optional<std::string_view> id) { return id ? code_span(*id) : "none"; }

class StepWriter {
 public:
  StepWriter(const migration::Plan& plan, Room room, const Put& put)
      : plan_(plan), runbook_(plan), room_(room), put_(put) {}

  void write() {
    write_fixes();
    write_stop();
    write_renames();
    write_loads();
    write_start();
    write_retirements();
  }

 private:
  std::size_t shown_of(std::size_t count) const {
    return room_ == Room::kReport ? std::min(count, kShownSteps) : count;
  }

  std::string heading(std::size_t count, std::string_view title) {
    next_ += count;
    return steps_heading(next_ - count, count, title);
  }

  void leave_out(std::size_t count, const std::string& title) {
    if (count == 0) return;
    is_cut_ = true;
    put_(section(heading(count, title + ", not shown"),
                 {fmt::format("This report has no room for {} here. Take the whole plan from {}.",
                              amount(count, "step"), kTakeTheRunbook)}));
  }

  std::string more(std::size_t count, std::string_view noun) const {
    if (shown_of(count) == count) return "";
    return fmt::format("For {}, see {}.",
                       amount(count - shown_of(count), "more " + std::string(noun)),
                       kTakeTheRunbook);
  }

  // The steps with this action, for which there is nothing to type.
  std::string pairs_table(Action action) const {
    Rows rows;
    std::size_t count = 0;
    for (const Step& step : plan_.steps()) {
      poll_interrupt();
      if (step.action != action || shown_of(++count) == rows.size()) continue;
      rows.push_back({sink_cell(step.old_sink), sink_cell(step.new_sink),
                      source_families(plan_, step.tables)});
      if (action != Action::kFix) continue;
      rows.back().push_back(
          prose(plan_.change().error(step.failing_table.value_or(0)).value_or("")));
    }
    return joined("\n\n", {action == Action::kFix
                               ? table({"Old sink", "New sink", "Source tables", "Error"}, rows)
                               : table({"Old sink", "New sink", "Source tables"}, rows),
                           more(count, "row")});
  }

  void write_fixes() {
    if (plan_.steps().empty() || plan_.steps().front().action != Action::kFix) return;
    put_(
        section(heading(1, "fix"),
                {"These tables would stop the new job. Correct the rule or exclude them, then plan "
                 "again: the steps below may change.",
                 pairs_table(Action::kFix)}));
  }

  void write_stop() {
    put_(
        section(heading(1, "stop the job"),
                {commands("Let it catch up with the source, note the time, and stop it. Keep the "
                          "savepoint, and the source's log from this point on, until you are done.",
                          migration::kStopCommand, "sh"),
                 commands(kUndoLead, runbook_.start_command(false, true), "sh")}));
  }

  void write_renames() {
    const auto is_rename = [](const Step& step) { return step.action == Action::kRename; };
    const auto first = std::ranges::find_if(plan_.steps(), is_rename);
    std::span<const Step> renames(first, std::find_if_not(first, plan_.steps().end(), is_rename));
    while (!renames.empty()) {
      const std::size_t count = room_ == Room::kReport
                                    ? cut_between_cycles(renames, kShownSteps, kShownToEndCycle)
                                    : cut_between_cycles(renames, kRenamesInSection, SIZE_MAX);
      if (count > 0) write_rename_section(renames.first(count));
      renames = renames.subspan(count);
      if (room_ == Room::kReport) break;
    }
    leave_out(renames.size(), "rename");
  }

  void write_rename_section(std::span<const Step> renames) {
    Rows rows;
    Pieces statements;
    Pieces undos;
    Pieces doubts;
    bool has_cycle = false;
    for (const Step& step : renames) {
      poll_interrupt();
      const std::string own = with_commas(next_ + rows.size());
      rows.push_back({own, sink_cell(step.old_sink), sink_cell(step.new_sink),
                      source_families(plan_, step.tables)});
      const std::string_view from = step.old_sink.value_or("");
      const std::string_view to = step.new_sink.value_or("");
      statements.push_back(runbook_.statements().rename(from, to));
      undos.push_back(runbook_.statements().rename(to, from));
      has_cycle |= step.leaves_spare;
      if (step.old_refused) doubts.push_back(own);
    }
    std::ranges::reverse(undos);
    put_(section(
        heading(renames.size(), "rename"),
        {table({"Step:", "Old sink", "New sink", "Source tables"}, rows),
         has_cycle ? "Where the renames form a cycle, one table waits under a spare name. Do not "
                     "stop before it has left that name."
                   : "",
         doubts.empty()
             ? ""
             : fmt::format("The sink refuses the old name of step {}, so check that the table "
                           "exists. If it does not, plan again with the list of the sink's tables.",
                           joined(", ", doubts)),
         commands("Run these in order:", joined("\n", std::move(statements)), "sql"),
         commands(kUndoLead, joined("\n", std::move(undos)), "sql")}));
  }

  void write_loads() {
    const std::vector<migration::Load>& loads = plan_.loads();
    const bool renames_are_cut = is_cut_;
    std::size_t load = 0;
    for (std::size_t bytes = 0; load < shown_of(loads.size()); ++load) {
      poll_interrupt();
      if (renames_are_cut && loads[load].needs_rename) break;
      if (room_ == Room::kReport && bytes > kShownLoadBytes) break;
      if (load == 0) put_(section("### How to load a sink", {paragraph(runbook_.load_advice())}));
      const LoadSection shown = load_section(runbook_, load, next_++, room_);
      is_cut_ |= !shown.is_whole;
      bytes += shown.text.size();
      put_(shown.text);
    }
    leave_out(loads.size() - load, "load");
  }

  void write_start() {
    const migration::Change& change = plan_.change();
    const bool restores = migration::can_restore(plan_.restore());
    const std::string outcome =
        migration::restore_advice(plan_.restore(), migration::version_of(change.after));
    const std::vector<std::string> on_restore = {
        outcome.empty() ? "No step keeps a savepoint from being restored." : outcome,
        std::string(restores ? transform_advice(change) : "")};
    const std::vector<std::string> on_restart = {std::string(restart_cost(change)),
                                                 std::string(restart_advice(change))};
    const std::string kept = pairs_table(Action::kKeep);
    put_(section(
        heading(1, "start the job"),
        {is_cut_ ? "First take every step above, also what is not shown." : "",
         kept.empty() ? "" : "These ids change, but each pair is one table, so no data moves:",
         kept, paragraph(on_restore),
         restores ? commands("From the savepoint:", runbook_.start_command(true, true), "sh") : "",
         paragraph(on_restart),
         commands(restores ? "Or without state:" : "Start it without state:",
                  runbook_.start_command(true, false), "sh"),
         commands(kUndoLead, R"(flink cancel "$NEW_JOB_ID")", "sh")}));
  }

  void write_retirements() {
    const std::vector<migration::Leftover>& leftovers = plan_.leftovers();
    if (!plan_.retires_tables()) return;
    const std::string title = heading(1, "retire the old tables");
    if (plan_.change().changes_sink_type() || is_cut_) {
      put_(section(
          title,
          {plan_.change().changes_sink_type()
               ? "The job writes nothing more to the old sink. Keep its tables "
                 "until their readers have moved, and then remove those that "
                 "nothing else writes."
               : fmt::format("This needs every step above, so its statements are only in {}.",
                             kTakeTheRunbook)}));
      return;
    }
    Pieces renames;
    Pieces undos;
    Pieces drops;
    Pieces by_hand;
    for (std::size_t table = 0; table < shown_of(leftovers.size()); ++table) {
      poll_interrupt();
      migration::Retirement typed = runbook_.retirement(table);
      if (typed.rename.empty()) by_hand.push_back(code_span(leftovers[table].sink));
      renames.push_back(std::move(typed.rename));
      undos.push_back(std::move(typed.undo));
      drops.push_back(std::move(typed.drop));
    }
    for (std::size_t load = 0; room_ == Room::kRunbook && load < plan_.loads().size(); ++load) {
      poll_interrupt();
      drops.push_back(runbook_.drop_replaced(load));
    }
    put_(section(
        title,
        {commands(
             "Once their readers have moved, set aside the tables that no job writes any more:",
             joined("\n", std::move(renames)), "sql"),
         commands("To undo:", joined("\n", std::move(undos)), "sql"),
         by_hand.empty() ? ""
                         : "No statement is given for these old sinks. Check that each exists, and "
                           "that nothing reads or writes it under any name, before you remove it:",
         bullets(std::move(by_hand)), more(leftovers.size(), "table"),
         room_ == Room::kReport
             ? "The runbook ends with any statements that drop what was set aside."
             : commands("Last, drop what was set aside. **This has no undo**, and ends the undo of "
                        "the steps above. Rows of tables that the job has stopped reading are "
                        "nowhere else in the sink.",
                        joined("\n", std::move(drops)), "sql")}));
  }

  const migration::Plan& plan_;
  migration::Runbook runbook_;
  Room room_;
  const Put& put_;
  std::size_t next_ = 1;  // the next step's number
  bool is_cut_ = false;
};

}  // namespace

std::string steps_section(const migration::Plan& plan) {
  if (!plan.has_work()) return "";
  Pieces blocks;
  const Put put = [&](const std::string& block) { blocks.push_back(block); };
  StepWriter(plan, Room::kReport, put).write();
  return section("## Steps", std::move(blocks));
}

void for_each_step_section(const migration::Plan& plan, const Put& put) {
  StepWriter(plan, Room::kRunbook, put).write();
}

}  // namespace route_router::output

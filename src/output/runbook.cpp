#include "output/runbook.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "audit/migration/runbook.h"
#include "audit/migration/sink_changes.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "output/formats.h"
#include "output/wording.h"
#include "tables/inventory/family.h"

namespace route_router::output {
namespace {

using migration::Action;
using migration::Load;
using migration::Step;
using Put = std::function<void(const std::string&)>;

// A report has room for a few pages. A runbook leaves nothing out.
enum class Format : bool { kReport, kRunbook };

constexpr std::string_view kTakeTheRunbook =
    "`route-audit --format runbook` or `route_migration_runbook`";

// What a report shows of one load, at most.
constexpr std::size_t kMostOldSinks = 25;
constexpr std::size_t kMostCountedSources = 25;
constexpr std::size_t kMostListedSources = 20000;
constexpr std::size_t kMostSettingsBytes = 4000;

// SnakeYAML refuses a longer file.
constexpr std::size_t kMostYamlCharacters = 3145728;

constexpr std::string_view kUndoLead = "To undo, once any later steps are undone:";

std::string sink_cell(std::optional<std::string_view> id) { return id ? code_span(*id) : "none"; }

// "### Step 3: title", or "### Steps 3 to 5: title". `first` counts from 1.
std::string steps_heading(std::size_t first, std::size_t count, std::string_view title) {
  if (count == 1) return fmt::format("### Step {}: {}", with_commas(first), title);
  return fmt::format("### Steps {} to {}: {}", with_commas(first), with_commas(first + count - 1),
                     title);
}

// Plain sentences as one paragraph.
std::string paragraph(std::span<const std::string> sentences) {
  Pieces pieces;
  for (const std::string& text : sentences) pieces.push_back(prose(text));
  return joined(" ", std::move(pieces));
}

// A lead, and the commands in a block that keeps every character. Empty without commands.
std::string command_block(std::string_view lead, std::string_view text, std::string_view language) {
  if (text.empty()) return "";
  return joined("\n\n", {std::string(lead),
                         has_hidden_characters(text)
                             ? "A name here has a character that does not show. Copy it from the "
                               "file itself, and do not retype it."
                             : "",
                         exact_code_block(text, language)});
}

// The families of the tables that have these numbers, for a table's cell.
std::string source_families(const migration::Plan& plan, std::span<const std::uint32_t> tables) {
  inventory::FamilyTally sources;
  for (const std::uint32_t table : tables) {
    poll_interrupt();
    sources.add(plan.change().after.tables.id(table));
  }
  return families(sources.largest(2), "table");
}

std::string_view load_name(Load::Reason reason) {
  constexpr std::string_view kNames[] = {"rebuild", "rebuild", "reload", "create",
                                         "reload",  "split",   "merge"};
  return kNames[static_cast<int>(reason)];
}

// The old sinks whose tables come to the load's sink.
std::string origins_table(const migration::Plan& plan, std::size_t load, Format format) {
  const std::span<const std::uint32_t> steps = plan.steps_of_load(load);
  Rows rows;
  for (const std::uint32_t index : steps) {
    if (format == Format::kReport && rows.size() == kMostOldSinks) {
      rows.push_back({with_commas(steps.size() - kMostOldSinks) + " more", "", ""});
      break;
    }
    const migration::Step& step = plan.steps()[index];
    rows.push_back({sink_cell(step.old_sink), std::string(name_of(step.action)),
                    source_families(plan, step.tables)});
  }
  return table({"Old sink", "Action", "Tables that come from it"}, rows);
}

std::string row_counts(const migration::Runbook& runbook, std::size_t load,
                       const migration::LoadCommands& commands, Format format) {
  const bool too_long = format == Format::kReport &&
                        runbook.plan().sources_of_load(load).size() > kMostCountedSources;
  return joined(
      "\n\n",
      {too_long ? fmt::format("Count the rows in the source. That query has a line for each table, "
                              "and is in the runbook: {}.",
                              kTakeTheRunbook)
                : command_block("Count the rows in the source:", runbook.source_count(load), "sql"),
       commands.sink_count.empty()
           ? "Compare with the count that the sink's own tools give."
           : command_block("Compare with the sink:", commands.sink_count, "sql")});
}

struct LoadSection {
  std::string text;
  bool is_whole;  // false if the commands were too long for a report
};

// `load` is a number in Plan::loads().
LoadSection load_section(const migration::Runbook& runbook, std::size_t load, std::size_t step,
                         Format format) {
  const migration::Plan& plan = runbook.plan();
  const Load& own = plan.loads()[load];
  const bool into = own.reason == Load::Reason::kMerge || own.reason == Load::Reason::kSplit;
  const std::string heading = steps_heading(
      step, 1,
      fmt::format("{} {}{}", load_name(own.reason), into ? "into " : "", code_span(own.sink)));
  const std::size_t sources = plan.sources_of_load(load).size();
  const auto without_commands = [&] {
    return LoadSection{
        section(
            heading,
            {origins_table(plan, load, format),
             fmt::format(
                 "This report has no room for the commands that load its {}. Take them from {}.",
                 amount(sources, "source"), kTakeTheRunbook)}),
        false};
  };
  if (format == Format::kReport && sources > kMostListedSources) return without_commands();
  const migration::LoadCommands commands = runbook.load(load);
  if (format == Format::kReport && commands.settings.size() > kMostSettingsBytes)
    return without_commands();

  Pieces blocks = {paragraph(commands.notes), origins_table(plan, load, format)};
  if (commands.target.empty()) return {section(heading, std::move(blocks)), true};
  const std::string target = code_span(commands.target);
  if (!commands.swap.empty() && !runbook.statements().creates_tables()) {
    blocks.push_back(
        commands.create.empty()
            ? fmt::format("Create {}, with the columns of all its sources.", target)
            : command_block(
                  "Create an empty table, and add any column that it lacks for its sources:",
                  commands.create, "sql"));
  }
  blocks.push_back(command_block(
      fmt::format("Snapshot {} into {}{}",
                  sources == 1 ? "its source" : "its " + amount(sources, "source"), target,
                  commands.swap.empty() ? ":" : ", which must hold no rows yet:"),
      commands.settings, "yaml"));
  if (count_chars(commands.settings) > kMostYamlCharacters) {
    blocks.emplace_back(
        "Flink CDC reads no file of this size. Share the entries of `tables` among several jobs.");
  }
  blocks.push_back(row_counts(runbook, load, commands, format));
  blocks.push_back(
      command_block(own.exists ? "Swap it in:" : "Give it its name:", commands.swap, "sql"));
  blocks.push_back(command_block(kUndoLead, commands.undo, "sql"));
  if (!commands.undo.empty()) {
    blocks.push_back(fmt::format(
        "The undo leaves {}. Look at what it holds, and remove it before you load again.", target));
  }
  return {section(heading, std::move(blocks)), true};
}

// What a report shows of each kind. It goes on to the end of a cycle of renames that is near, and
// else stops before that cycle.
constexpr std::size_t kShownSteps = 25;
constexpr std::size_t kShownToEndCycle = 100;
constexpr std::size_t kShownLoadBytes = 30000;
// A runbook has sections of about this many renames.
constexpr std::size_t kRenamesInSection = 200;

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

class StepWriter {
 public:
  StepWriter(const migration::Plan& plan, Format format, const Put& put)
      : plan_(plan), runbook_(plan), format_(format), put_(put) {}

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
    return format_ == Format::kReport ? std::min(count, kShownSteps) : count;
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
    put_(section(
        heading(1, "stop the job"),
        {command_block("Let it catch up with the source, note the time, and stop it. Keep the "
                       "savepoint, and the source's log from this point on, until you are done.",
                       migration::kStopCommand, "sh"),
         command_block(kUndoLead, runbook_.start_command(false, true), "sh")}));
  }

  void write_renames() {
    const auto is_rename = [](const Step& step) { return step.action == Action::kRename; };
    const auto first = std::ranges::find_if(plan_.steps(), is_rename);
    std::span<const Step> renames(first, std::find_if_not(first, plan_.steps().end(), is_rename));
    while (!renames.empty()) {
      const std::size_t count = format_ == Format::kReport
                                    ? cut_between_cycles(renames, kShownSteps, kShownToEndCycle)
                                    : cut_between_cycles(renames, kRenamesInSection, SIZE_MAX);
      if (count > 0) write_rename_section(renames.first(count));
      renames = renames.subspan(count);
      if (format_ == Format::kReport) break;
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
         command_block("Run these in order:", joined("\n", std::move(statements)), "sql"),
         command_block(kUndoLead, joined("\n", std::move(undos)), "sql")}));
  }

  void write_loads() {
    const std::vector<migration::Load>& loads = plan_.loads();
    const bool renames_are_cut = is_cut_;
    std::size_t load = 0;
    for (std::size_t bytes = 0; load < shown_of(loads.size()); ++load) {
      poll_interrupt();
      if (renames_are_cut && loads[load].needs_rename) break;
      if (format_ == Format::kReport && bytes > kShownLoadBytes) break;
      if (load == 0) put_(section("### How to load a sink", {paragraph(runbook_.load_advice())}));
      const LoadSection shown = load_section(runbook_, load, next_++, format_);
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
         restores ? command_block("From the savepoint:", runbook_.start_command(true, true), "sh")
                  : "",
         paragraph(on_restart),
         command_block(restores ? "Or without state:" : "Start it without state:",
                       runbook_.start_command(true, false), "sh"),
         command_block(kUndoLead, R"(flink cancel "$NEW_JOB_ID")", "sh")}));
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
      migration::Retirement commands = runbook_.retirement(table);
      if (commands.rename.empty()) by_hand.push_back(code_span(leftovers[table].sink));
      renames.push_back(std::move(commands.rename));
      undos.push_back(std::move(commands.undo));
      drops.push_back(std::move(commands.drop));
    }
    for (std::size_t load = 0; format_ == Format::kRunbook && load < plan_.loads().size(); ++load) {
      poll_interrupt();
      drops.push_back(runbook_.drop_replaced(load));
    }
    put_(section(
        title,
        {command_block(
             "Once their readers have moved, set aside the tables that no job writes any more:",
             joined("\n", std::move(renames)), "sql"),
         command_block("To undo:", joined("\n", std::move(undos)), "sql"),
         by_hand.empty() ? ""
                         : "No statement is given for these old sinks. Check that each exists, and "
                           "that nothing reads or writes it under any name, before you remove it:",
         bullets(std::move(by_hand)), more(leftovers.size(), "table"),
         format_ == Format::kReport
             ? "The runbook ends with any statements that drop what was set aside."
             : command_block(
                   "Last, drop what was set aside. **This has no undo**, and ends the undo of "
                   "the steps above. Rows of tables that the job has stopped reading are "
                   "nowhere else in the sink.",
                   joined("\n", std::move(drops)), "sql")}));
  }

  const migration::Plan& plan_;
  migration::Runbook runbook_;
  Format format_;
  const Put& put_;
  std::size_t next_ = 1;  // the next step's number
  bool is_cut_ = false;
};

// The lines that sum the steps up.

std::string steps_line(const migration::Plan& plan) {
  std::size_t renames = 0;
  for (const migration::Step& step : plan.steps()) {
    poll_interrupt();
    renames += step.action == Action::kRename ? 1 : 0;
  }
  std::map<std::string_view, std::size_t> loads;
  for (const migration::Load& load : plan.loads()) {
    poll_interrupt();
    ++loads[load_name(load.reason)];
  }
  const bool fixes = !plan.steps().empty() && plan.steps().front().action == Action::kFix;
  Pieces items = {fixes ? "fix the rules" : "", "stop the job",
                  renames == 0 ? "" : with_commas(renames) + " rename"};
  for (const auto& [name, count] : loads)
    items.push_back(fmt::format("{} {}", with_commas(count), name));
  items.emplace_back("start the job");
  items.emplace_back(plan.retires_tables() ? "retire the old tables" : "");
  const std::size_t steps =
      (fixes ? 1 : 0) + 2 + renames + plan.loads().size() + (plan.retires_tables() ? 1 : 0);
  return labelled(amount(steps, "step"), joined(", ", std::move(items)) + ".");
}

std::string savepoint_line(const migration::Plan& plan) {
  const migration::Change& change = plan.change();
  if (!migration::can_restore(plan.restore())) {
    return "cannot be restored. Restart the job without state. " + prose(restart_cost(change));
  }
  return joined(
      " ", {plan.restore() == Restore::kSwitchesSilently
                ? "can be restored, but tables then switch sinks silently, which can drop columns "
                  "and make keys NULL. See the step that starts the job."
            : plan.has_work() ? "no step keeps one from being restored."
                              : "",
            prose(transform_advice(change))});
}

std::string sink_change_line(const migration::Plan& plan) {
  const migration::SinkChange change = sink_change_of(plan.change());
  std::size_t sinks = 0;
  for (const migration::Load& load : plan.loads()) {
    poll_interrupt();
    sinks += change.of_type() || change.topic_of(load.sink) ? 1 : 0;
  }
  if (sinks == 0) return "";
  return fmt::format(
      "{} must be loaded again, because {}.", amount(sinks, "sink"),
      change.of_type() ? "the type of the sink changes" : "rows go to another topic");
}

std::string stale_line(const migration::Plan& plan) {
  std::size_t stale = 0;
  for (std::size_t load = 0; load < plan.loads().size(); ++load) {
    poll_interrupt();
    const auto is_stale = [&](std::uint32_t step) { return plan.steps()[step].stale_data; };
    stale += std::ranges::any_of(plan.steps_of_load(load), is_stale) ? 1 : 0;
  }
  if (stale == 0) return "";
  return amount(stale, "step leads", "steps lead") + " to a sink that already exists.";
}

constexpr std::string_view kRunbookLead =
    "Take the steps in order. Nothing has been run, and no savepoint was read. Statements are in "
    "the sink's dialect, but for the counts in the source. To go back, run the undos from the last "
    "step taken to the first.";

}  // namespace

Pieces steps_summary(const migration::Plan& plan) {
  return {plan.has_work() ? steps_line(plan) : "", labelled("Sink change", sink_change_line(plan)),
          labelled("Savepoint", savepoint_line(plan)), labelled("Stale data", stale_line(plan))};
}

std::string steps_section(const migration::Plan& plan) {
  if (!plan.has_work()) return "";
  Pieces blocks;
  const Put put = [&](const std::string& block) { blocks.push_back(block); };
  StepWriter(plan, Format::kReport, put).write();
  return section("## Steps", std::move(blocks));
}

void write_runbook(const audit::Result& result, const Write& write) {
  const Put put = [&](const std::string& block) {
    if (!block.empty()) write(fmt::format("\n{}\n", block));
  };
  const VerdictText verdict = verdict_text(result);
  write("# Migration runbook\n");
  put(joined(" ", {fmt::format("**{}**", verdict.headline), verdict.rest,
                   result.counts.errors > 0 ? "Mend the report's errors, and plan again." : ""}));
  put(std::string(kRunbookLead));
  if (result.options.existing == nullptr) {
    put("No list of the sink's tables was given, so a name is taken to be free unless the old job "
        "writes it. A rename onto a table that is there fails; plan again with the list then.");
  }
  if (result.jobs.size() > 1) put("Stop every job that has steps before you change any table.");
  for (const audit::JobResult& own : result.jobs) {
    const audit::Job& job = own.job;
    if (!job.old) continue;
    put(fmt::format("## {}Flink CDC {}",
                    job.name.empty() ? "" : fmt::format("Job {}: ", code_span(job.name)),
                    versions_of(job)));
    if (!own.migration) {
      put(job.pipeline.refusal ? fmt::format("There is no plan, as no table can be routed: {}.",
                                             prose(job.pipeline.refusal->message))
                               : "There is no plan, as no tables were given.");
      continue;
    }
    put(bullets(steps_summary(own.migration->plan)));
    StepWriter(own.migration->plan, Format::kRunbook, put).write();
  }
}

}  // namespace route_router::output

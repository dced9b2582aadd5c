#include "output/runbook.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "audit/migration/load_job.h"
#include "audit/migration/scripts.h"
#include "audit/migration/sink_changes.h"
#include "base/groups.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "output/markdown.h"
#include "output/overview.h"
#include "output/wording.h"
#include "tables/inventory/family.h"

namespace route_router::output {
namespace {

using inventory::family_key;
using migration::Action;
using migration::Load;
using migration::Step;
using Put = std::function<void(const std::string&)>;

enum class Form : std::uint8_t { kReport, kRunbook, kFolder };

// Past so many statements or rows, one stands for its family. A report has no more families either.
constexpr std::size_t kShown = 25;
// What a report shows of a load job, at most.
constexpr std::size_t kMostListedSources = 20000;
constexpr std::size_t kMostSettingsBytes = 4000;
constexpr std::ptrdiff_t kMostCountLines = 30;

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

std::string sink_cell(std::optional<std::string_view> id) { return id ? code_span(*id) : "none"; }

// Items by their numbers, in groups that are shown as one.
struct Folded {
  // Items that have one `key` are a family.
  Folded(std::size_t count, Form form, const std::function<std::string(std::size_t)>& key) {
    TextPool keys;
    std::vector<std::uint32_t> family(count);
    for (std::size_t item = 0; item < count; ++item) {
      poll_interrupt();
      family[item] = count > kShown ? keys.add(key(item)) : item;
    }
    groups = {count > kShown ? keys.size() : count, [&](const auto& put) {
                for (std::uint32_t item = 0; item < count; ++item) put(family[item], item);
              }};
    shown = form == Form::kReport ? std::min(groups.size(), kShown) : groups.size();
    is_whole = shown == count;
  }

  std::string rest() const {
    if (shown == groups.size()) return "";
    return amount(groups.size() - shown, "more family is", "more families are") + " not shown.";
  }

  Groups<std::uint32_t> groups;
  std::size_t shown;
  bool is_whole;
};

std::string why_load(const migration::Plan& plan, std::size_t number) {
  constexpr std::string_view kReasons[] = {"rebuild: it holds rows of tables that leave it",
                                           "reload: its rows land elsewhere",
                                           "create: it gains tables",
                                           "reload: no rename is possible",
                                           "reload: its columns, key or rows change",
                                           "split: it takes some tables of another sink",
                                           "merge: tables of other sinks join it"};
  const Load& load = plan.loads()[number];
  if (const auto topics = sink_change_of(plan.change()).topic_of(load.sink)) {
    return fmt::format("reload: its topic changes from {} to {}", code_span(topics->from),
                       code_span(topics->to));
  }
  return std::string(kReasons[static_cast<int>(load.reason)]);
}

// What to know about a load that is not the usual one. They name no table.
Pieces cautions_for(const migration::Plan& plan, std::size_t number) {
  const Load& load = plan.loads()[number];
  Pieces notes;
  if (load.way == Load::Way::kRefused) {
    notes.emplace_back(
        "Not loaded, as the sink refuses the name. Correct the rule or exclude its tables, then "
        "plan again.");
  } else if (load.way == Load::Way::kByHand) {
    notes.emplace_back(
        "Not loaded: it cannot be replaced, and a load in place would remove no row. If those rows "
        "must go, delete them with the sink's own tools.");
  } else if (load.is_shared) {
    notes.emplace_back(
        "Another job writes it, so it is loaded in place, with no undo. It keeps the rows that it "
        "has, stale ones too, and its count includes them.");
  } else if (load.way == Load::Way::kInPlace) {
    notes.emplace_back(load.exists ? "The sink cannot rename it, so it is loaded in place, with no "
                                     "undo. It keeps its key and any stale rows, unless you first "
                                     "set it aside with the sink's own tools."
                                   : "The sink cannot rename it, so it is loaded in place. To "
                                     "undo, remove it, unless it was there before.");
  } else if (load.exists && !load.was_written) {
    notes.emplace_back(
        "A table of this name exists, and the old job does not write it. Make sure that nothing "
        "else does: it is set aside, and never dropped.");
  }
  if (load.runs() && load.reason == Load::Reason::kMerge) {
    notes.emplace_back("Check the primary keys first: rows with equal keys overwrite each other.");
  }
  if (load.has_twin) {
    notes.emplace_back(
        "Another name differs only in letter case. If the server takes them for one table, settle "
        "that first.");
  }
  for (const std::uint32_t step : plan.steps_of_load(number)) {
    poll_interrupt();
    const migration::Obstacle obstacle = plan.steps()[step].obstacle;
    if (obstacle == migration::Obstacle::kNone || obstacle == migration::Obstacle::kSinkType ||
        obstacle == migration::Obstacle::kTransform) {
      continue;
    }
    notes.emplace_back(trim(why_no_rename(obstacle)));
    break;
  }
  return notes;
}

std::string named(std::span<const std::string_view> sinks) {
  return families_of(sinks, kShown, "sink");
}

class StepWriter {
 public:
  // `folder` is where the job's files are.
  StepWriter(const audit::JobResult& job, const audit::Migration& migration, Form form,
             std::string folder, const Put& put)
      : migration_(migration),
        plan_(migration.plan),
        source_(job.source_traits()),
        scripts_(plan_, source_.dialect),
        form_(form),
        folder_(std::move(folder)),
        put_(put),
        loads_(plan_.loads().size(), form,
               [&](std::size_t load) {
                 const Load& own = plan_.loads()[load];
                 return family_key(own.sink) + static_cast<char>(own.reason);
               }),
        renames_(scripts_.renames().size(), form, [&](std::size_t number) {
          const connectors::Rename& rename = scripts_.renames()[number];
          return family_key(rename.from) + family_key(rename.to);
        }) {}

  void write() {
    write_fixes();
    write_stop();
    write_load();
    write_counts();
    write_renames();
    write_start();
    write_retirement();
    write_way_back();
  }

 private:
  void step(std::string_view title, Pieces blocks) {
    put_(section(fmt::format("### Step {}: {}", ++steps_, title), std::move(blocks)));
  }

  bool has_spares() const {
    return std::ranges::count(plan_.loads(), Load::Way::kSpare, &Load::way) > 0;
  }

  bool keeps_log() const { return plan_.restore() != Restore::kOtherLog; }

  std::string file(std::string_view name) const { return fmt::format("`{}{}`", folder_, name); }

  std::string where_is(std::string_view name) const {
    if (form_ == Form::kFolder) return file(name);
    return fmt::format("{}, which `route-audit --write-plan` writes", file(name));
  }

  // How to run a script: the file, or else its text.
  std::string run(std::string_view name, bool is_whole,
                  const std::function<std::string()>& text) const {
    if (form_ != Form::kFolder && is_whole) {
      return command_block(
          fmt::format("Run this ({}) with a client that stops at the first error:", file(name)),
          text(), "sql");
    }
    return command_block(
        fmt::format("Run {}. The client must stop at the first error, as this does:",
                    where_is(name)),
        scripts_.statements().client(folder_ + std::string(name)), "sh");
  }

  // The first statement of each family, which is not for running.
  std::string samples(const Folded& folded,
                      const std::function<std::string(std::size_t)>& statement) const {
    if (form_ != Form::kFolder && folded.is_whole) return "";
    Pieces lines;
    for (std::size_t group = 0; group < folded.shown; ++group) {
      poll_interrupt();
      const std::span<const std::uint32_t> alike = folded.groups[group];
      lines.push_back(statement(alike.front()));
      if (alike.size() > 1)
        lines.back() += fmt::format("  -- and {} like it", with_commas(alike.size() - 1));
    }
    return joined("\n\n",
                  {folded.is_whole ? "It has these effects:"
                                   : "This shows one statement for each family. Do not run it:",
                   code_block(joined("\n", std::move(lines)), "text"), folded.rest()});
  }

  // The steps with this action, for which there is nothing to type.
  std::string pairs_table(Action action) const {
    std::vector<const Step*> steps;
    for (const Step& each : plan_.steps()) {
      poll_interrupt();
      if (each.action == action) steps.push_back(&each);
    }
    const Folded folded(steps.size(), form_, [&](std::size_t at) {
      return family_key(steps[at]->old_sink.value_or("")) +
             family_key(steps[at]->new_sink.value_or(""));
    });
    Rows rows;
    for (std::size_t group = 0; group < folded.shown; ++group) {
      const std::size_t more = folded.groups[group].size() - 1;
      const Step& first = *steps[folded.groups[group].front()];
      rows.push_back({sink_cell(first.old_sink) +
                          (more == 0 ? "" : fmt::format(", and {} like it", with_commas(more))),
                      sink_cell(first.new_sink), source_families(plan_, first.tables)});
      if (action != Action::kFix) continue;
      rows.back().push_back(
          prose(plan_.change().error(first.failing_table.value_or(0)).value_or("")));
    }
    return joined("\n\n", {action == Action::kFix
                               ? table({"Old sink", "New sink", "Source tables", "Error"}, rows)
                               : table({"Old sink", "New sink", "Source tables"}, rows),
                           folded.rest()});
  }

  void write_fixes() {
    if (!plan_.needs_fix()) return;
    step("fix", {"These tables would stop the new job. Correct the rule or exclude them, then plan "
                 "again: the steps below may change.",
                 pairs_table(Action::kFix)});
  }

  void write_stop() {
    step("stop the job",
         {prose(source_.log_advice), command_block("", source_.log_query, "sql"),
          command_block("Let the job catch up with the source, note the time, and stop it. Keep "
                        "the savepoint until you are done. Start neither it nor the new job before "
                        "a step says so: "
                        "it would write into the wrong tables.",
                        R"(flink stop --savepointPath "$SAVEPOINT_DIRECTORY" "$JOB_ID")", "sh")});
  }

  // A row for each load or family, and below them the cautions.
  std::string loads_table() const {
    Rows rows;
    for (std::size_t group = 0; group < loads_.shown; ++group) {
      std::vector<std::string_view> sinks;
      std::vector<std::uint32_t> sources;
      for (const std::uint32_t load : loads_.groups[group]) {
        sinks.push_back(plan_.loads()[load].sink);
        const std::span<const std::uint32_t> own = plan_.sources_of_load(load);
        sources.insert(sources.end(), own.begin(), own.end());
      }
      const std::size_t first = loads_.groups[group].front();
      const std::optional<live::Size> size = migration_.size_of(sources);
      rows.push_back({named(sinks), why_load(plan_, first), source_families(plan_, sources)});
      if (size) rows.back().push_back(plan_.loads()[first].runs() ? size_in_words(*size) : "");
    }
    std::map<std::string, std::vector<std::string_view>> cautions;
    for (std::size_t load = 0; load < plan_.loads().size(); ++load) {
      poll_interrupt();
      for (const std::string& note : cautions_for(plan_, load))
        cautions[note].push_back(plan_.loads()[load].sink);
    }
    Pieces items;
    for (const auto& [note, sinks] : cautions) items.push_back(named(sinks) + ": " + note);
    return joined("\n\n",
                  {migration_.sizes.empty() ? table({"Sink", "Why", "Source tables"}, rows)
                                            : table({"Sink", "Why", "Source tables", "Size"}, rows),
                   loads_.rest(), bullets(std::move(items))});
  }

  bool shows_load_commands() const {
    return form_ != Form::kFolder && loads_.is_whole &&
           (form_ != Form::kReport || migration_.loaded_tables.size() <= kMostListedSources);
  }

  // The rest of the steps hold even where no job can be written, as for a source without `tables`.
  std::string load_commands() const try {
    std::string elsewhere = fmt::format("The job is {}.", where_is(load_file_name(0)));
    if (form_ != Form::kFolder && !shows_load_commands()) return elsewhere;
    Pieces blocks;
    const std::vector<migration::LoadJob> jobs = migration::plan_load_jobs(plan_);
    for (std::size_t number = 0; number < jobs.size(); ++number) {
      const std::string name = load_file_name(number);
      if (form_ == Form::kFolder) {
        blocks.push_back(command_block(
            fmt::format("{} is the new pipeline, with only these tables and rules for them. Fill "
                        "in any variables as you do for that, and start it without state:",
                        file(name)),
            fmt::format("flink-cdc.sh {}{}", folder_, name), "sh"));
        continue;
      }
      const std::string settings = write_settings(jobs[number]);
      if (form_ == Form::kReport && settings.size() > kMostSettingsBytes) return elsewhere;
      blocks.push_back(command_block(
          fmt::format(
              "The job ({}) is a copy of the new pipeline with these keys, and this `route` "
              "in place of its own. Start it without state:",
              file(name)),
          settings, "yaml"));
      for (const std::string& key : jobs[number].sink.unknown) {
        blocks.push_back(fmt::format(
            "The value of {} is not known here. Make it say of each spare table what it says of "
            "its sink, or the table is partitioned otherwise.",
            code_span(key)));
      }
    }
    return joined("\n\n", std::move(blocks));
  } catch (const Error& error) {
    if (form_ == Form::kFolder || error.kind != ErrorKind::kUnsupported) throw;
    return prose(fmt::format("Write the load job by hand, as {}. {}", error.message, error.hint));
  }

  void write_load() {
    if (plan_.loads().empty()) return;
    if (migration_.loaded_tables.empty()) return step("look at these sinks", {loads_table()});
    const Version& version = migration::version_of(plan_.change().after);
    const std::vector<std::string> notes = {
        fmt::format("It needs Flink CDC {}.", version.name),
        has_spares()
            ? "It creates a spare table \"route_load_N_name\" beside each sink. If you define "
              "tables by hand, create those first. None may hold rows yet, so remove any that an "
              "earlier attempt has left."
            : "",
        version.source.has_snapshot_mode ? "It ends by itself."
                                         : "Stop it once it has read every table.",
        source_.has_slot
            ? fmt::format("Then drop any replication slot or publication \"route_load_{}\" that is "
                          "left: a slot holds WAL.",
                          plan_.tag())
            : "",
        "Do not copy rows between sinks: that revives deleted rows and can overwrite newer ones."};
    step("load", {loads_table(), load_commands(), paragraph(notes)});
  }

  void write_counts() {
    if (migration_.loaded_tables.empty()) return;
    Pieces in_source;
    Pieces in_sink;
    for (std::size_t load = 0; shows_load_commands() && load < plan_.loads().size(); ++load) {
      if (!plan_.loads()[load].runs()) continue;
      in_source.push_back(scripts_.source_count(load));
      in_sink.push_back(scripts_.sink_count(load));
    }
    const std::string source = joined("\n", std::move(in_source));
    const std::string sink = joined("\n", std::move(in_sink));
    const bool fits = !source.empty() && (plan_.loads().size() > kShown ||
                                          std::ranges::count(source, '\n') < kMostCountLines);
    const std::string in_file =
        form_ == Form::kFolder
            ? command_block(
                  fmt::format("{} has a part for each side, which gives a row for each sink:",
                              file("check.sql")),
                  fmt::format(
                      "sed '/^-- In the sink/,$d' {0}check.sql     # run this in the source\n"
                      "sed -n '/^-- In the sink/,$p' {0}check.sql  # and this in the sink",
                      folder_),
                  "sh")
            : fmt::format("The queries are in {}.", where_is("check.sql"));
    step(
        "compare the counts",
        {fits ? command_block("In the source:", source, "sql") : in_file,
         fits && !sink.empty()
             ? command_block("In the sink:",
                             joined("\n", {std::string(scripts_.statements().count_setup()), sink}),
                             "sql")
             : "",
         scripts_.statements().has_dialect() ? "" : "Count in the sink with its own tools.",
         "Two counts may differ only by the rows that the source has gained or lost since the load "
         "began, and by those that a transform filters. If more are missing, do not go on: the "
         "load is not complete, or keys collide. No later step can tell that."});
  }

  void write_renames() {
    if (scripts_.renames().empty()) return;
    const connectors::SinkStatements& statements = scripts_.statements();
    std::vector<std::string_view> doubtful;
    for (const Step& each : plan_.renames()) {
      poll_interrupt();
      if (each.old_refused) doubtful.push_back(each.old_sink.value_or(""));
    }
    step("rename",
         {("Each sink gets its new name, or is replaced by its spare table. Replaced tables and "
           "those that go out of use are set aside under names that start with `route_`, so move "
           "their readers now. Nothing is dropped."),
          prose(statements.rename_caution()),
          doubtful.empty() ? ""
                           : fmt::format("The sink refuses the old name of {}. If there is no such "
                                         "table, plan again with the list of the sink's tables.",
                                         named(doubtful)),
          run("apply.sql", renames_.is_whole, [&] { return scripts_.apply(); }),
          samples(renames_,
                  [&](std::size_t at) { return statements.rename(scripts_.renames()[at]); }),
          form_ == Form::kFolder || renames_.is_whole
              ? ""
              : "In SQL, `route_migration_plan` has a row for each rename and each load.",
          statements.is_atomic()
              ? "It makes all its renames or none. A second run fails, and changes nothing."
              : "A second run fails, and changes nothing. So does a run after an interruption: the "
                "client's output, or else `SHOW TABLES`, then tells the last rename that was made. "
                "Run the lines after it or, to go back, those of the undo from the one that "
                "reverses it. End an interrupted undo likewise.",
          ("If a name is taken because a job ran too early, that job may also have written into "
           "other tables. Go back, and snapshot every table that it reads."),
          scripts_.has_markers()
              ? "The renames form a cycle, so empty tables `route_plan_…` record that they were "
                "made. Remove any that are left once you are done."
              : ""});
  }

  std::string start_command(bool new_job, bool from_savepoint) const {
    const migration::Change& change = plan_.change();
    const std::string_view restore =
        migration::version_of(new_job ? change.after : change.before).restore.has_option
            ? R"( --from-savepoint "$SAVEPOINT")"
            : R"( # with "execution.savepoint.path: $SAVEPOINT" in Flink's configuration)";
    return fmt::format(R"(flink-cdc.sh "${}_PIPELINE"{})", new_job ? "NEW" : "OLD",
                       from_savepoint ? restore : "");
  }

  void write_start() {
    const migration::Change& change = plan_.change();
    const bool restores = migration::can_restore(plan_.restore());
    const std::vector<std::string> on_restart = {
        std::string(keeps_log() ? restart_advice(change) : ""), std::string(restart_cost(change))};
    const std::string kept = pairs_table(Action::kKeep);
    step("start the new job",
         {kept.empty() ? "" : "These ids change, but each pair is one table, so no data moves:",
          kept,
          prose(migration::restore_advice(plan_.restore(), migration::version_of(change.after))),
          restores ? command_block("From the savepoint:", start_command(true, true), "sh") : "",
          paragraph(on_restart),
          command_block(
              fmt::format("{} without state, on Flink CDC {}:", restores ? "Or" : "Start it",
                          migration::version_of(change.after).name),
              start_command(true, false), "sh"),
          source_.has_slot ? "If `route_guard` guards the source, store the new pipeline there."
                           : ""});
  }

  void write_retirement() {
    const std::vector<std::string_view>& drops = scripts_.drops();
    const Folded folded(drops.size(), form_, [&](std::size_t at) { return family_key(drops[at]); });
    Pieces blocks;
    if (!drops.empty()) {
      blocks = {
          "Wait until the new job has caught up, and its sinks have proved right. **This has "
          "no undo**, and ends the way back. Rows of tables that the job has stopped reading "
          "are nowhere else in the sink.",
          run("retire.sql", folded.is_whole, [&] { return scripts_.retire(); }),
          samples(folded, [&](std::size_t at) { return scripts_.statements().drop(drops[at]); })};
    }
    if (scripts_.withholds_drops()) {
      blocks.emplace_back(
          "No script drops the tables that were set aside, as none could tell that their rows have "
          "been loaded elsewhere. Remove them by hand once you have made sure.");
    }
    if (plan_.change().changes_sink_type()) {
      blocks.emplace_back(
          "The job writes nothing more to the old sink. Keep its tables until their readers have "
          "moved, and then remove those that nothing else writes.");
    }
    if (!scripts_.unmoved().empty()) {
      blocks.push_back(fmt::format(
          "No statement is given for these old sinks: {}. Check that each exists, and that nothing "
          "reads or writes it under any name, before you remove it.",
          named(scripts_.unmoved())));
    }
    if (!plan_.sinks_left_to_others().empty()) {
      blocks.push_back(fmt::format(
          "No script touches these old sinks, as another job writes them or did: {}. They keep the "
          "rows of the tables that have left. Delete those rows or, once no job writes the table, "
          "move its readers and remove it.",
          named(plan_.sinks_left_to_others())));
    }
    if (!plan_.frozen_sinks().empty()) {
      blocks.push_back(fmt::format(
          "These sinks keep the rows of tables that the job no longer reads: {}. Those rows stop "
          "changing. If they must go, delete them.",
          named(plan_.frozen_sinks())));
    }
    if (!blocks.empty()) step("retire the old tables", std::move(blocks));
  }

  void write_way_back() {
    put_(section(
        "### To go back",
        {command_block("This works until the old tables are dropped, or the source's log from the "
                       "stop on is gone. If the new job runs, cancel it:",
                       R"(flink cancel "$NEW_JOB_ID")", "sh"),
         scripts_.renames().empty()
             ? ""
             : "If the renames were made, reverse them. " +
                   run("undo.sql", renames_.is_whole, [&] { return scripts_.undo(); }),
         source_.has_slot && keeps_log()
             ? "**Once the new job has run, do not restore the savepoint.** That job has moved the "
               "replication slot on, so a restore would silently skip what it read. Start the old "
               "job without state and under `initial` instead, and delete the rows that the source "
               "has deleted since the stop. Otherwise:"
             : "",
         command_block("Start the old job, on its own version:", start_command(false, true), "sh"),
         has_spares() || scripts_.has_markers()
             ? "Before you try again, remove the tables `route_load_…` and `route_plan_…`. A spare "
               "table is stale from now on, though its count may still agree."
             : ""}));
  }

  const audit::Migration& migration_;
  const migration::Plan& plan_;
  const connectors::SourceTraits& source_;
  migration::Scripts scripts_;
  Form form_;
  std::string folder_;
  const Put& put_;
  Folded loads_;
  Folded renames_;
  std::size_t steps_ = 0;
};

void write_steps(const audit::Result& result, Form form, const Write& write) {
  const Put put = [&](const std::string& block) {
    if (!block.empty()) write(fmt::format("\n{}\n", block));
  };
  const VerdictText verdict = verdict_text(result);
  write("# Migration runbook\n");
  put(joined(" ", {fmt::format("**{}**", verdict.headline), prose(verdict.rest),
                   result.counts.errors > 0 ? "Mend the report's errors, and plan again." : ""}));
  if (result.counts.errors + result.counts.warnings > 0) {
    put(bullets(findings_summary(result)));
    put("Read those in the report before you begin.");
  }
  if (result.jobs.size() > 1) put("Stop every job that has steps before you change any table.");
  for (std::size_t number = 0; number < result.jobs.size(); ++number) {
    const audit::JobResult& own = result.jobs[number];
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
    put(own.migration->plan.has_work() ? bullets(decision_items(result, own, *own.migration))
                                       : "No sink table changes, so the job is only restarted.");
    put(joined(" ",
               {"Take the steps in order. Nothing has been run, and no savepoint was read. "
                "`$OLD_PIPELINE` and `$NEW_PIPELINE` stand for your pipeline files, and words such "
                "as `$JOB_ID` "
                "for what Flink shows. Plan again if the source "
                "has gained tables since.",
                result.options.existing != nullptr
                    ? ""
                    : "No list of the sink's tables was given, so the old job's sinks are "
                      "taken to exist, and other names to be free. If a rename fails for that, "
                      "plan again with the list (`--existing`)."}));
    StepWriter(own, *own.migration, form, folder_of_job(result, number), put).write();
  }
}

}  // namespace

std::string steps_section(const audit::JobResult& job) {
  if (!job.migration || !job.migration->plan.has_work()) return "";
  Pieces blocks;
  const Put put = [&](const std::string& block) { blocks.push_back(block); };
  StepWriter(job, *job.migration, Form::kReport, "", put).write();
  return section("## Steps", std::move(blocks));
}

void write_runbook(const audit::Result& result, const Write& write) {
  write_steps(result, Form::kRunbook, write);
}

void write_plan_readme(const audit::Result& result, const Write& write) {
  write_steps(result, Form::kFolder, write);
}

std::string folder_of_job(const audit::Result& result, std::size_t job) {
  return result.jobs.size() > 1 ? fmt::format("job-{}/", job + 1) : "";
}

std::string load_file_name(std::size_t number) {
  return number == 0 ? "load.yaml" : fmt::format("load-{}.yaml", number + 1);
}

}  // namespace route_router::output

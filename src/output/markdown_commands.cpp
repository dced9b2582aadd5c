#include "output/markdown_commands.h"

#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/text.h"
#include "output/markdown_blocks.h"
#include "output/markdown_text.h"
#include "output/wording.h"
#include "tables/inventory/tally.h"

namespace route_router::output {
namespace {

using migration::Load;

// What a report shows of one load, at most.
constexpr std::size_t kMostOldSinks = 25;
constexpr std::size_t kMostCountedSources = 25;
constexpr std::size_t kMostListedSources = 20000;
constexpr std::size_t kMostSettingsBytes = 4000;

// SnakeYAML refuses a longer file.
constexpr std::size_t kMostYamlCharacters = 3145728;

// The old sinks whose tables come to the load's sink.
std::string origins_table(const migration::Plan& plan, std::size_t load, Room room) {
  const std::span<const std::uint32_t> steps = plan.steps_of_load(load);
  Rows rows;
  for (const std::uint32_t index : steps) {
    if (room == Room::kReport && rows.size() == kMostOldSinks) {
      rows.push_back({with_commas(steps.size() - kMostOldSinks) + " more", "", ""});
      break;
    }
    const migration::Step& step = plan.steps()[index];
    rows.push_back({step.old_sink ? code_span(*step.old_sink) : "none",
                    std::string(name_of(step.action)), source_families(plan, step.tables)});
  }
  return table({"Old sink", "Action", "Tables that come from it"}, rows);
}

std::string counts(const migration::Runbook& runbook, std::size_t load,
                   const migration::LoadCommands& typed, Room room) {
  const bool too_long =
      room == Room::kReport && runbook.plan().sources_of_load(load).size() > kMostCountedSources;
  return joined(
      "\n\n",
      {too_long ? fmt::format("Count the rows in the source. That query has a line for each table, "
                              "and is in the runbook: {}.",
                              kTakeTheRunbook)
                : commands("Count the rows in the source:", runbook.source_count(load), "sql"),
       typed.sink_count.empty() ? "Compare with the count that the sink's own tools give."
                                : commands("Compare with the sink:", typed.sink_count, "sql")});
}

}  // namespace

std::string steps_heading(std::size_t first, std::size_t count, std::string_view title) {
  return fmt::format("{}{}: {}",
                     count == 1 ? "### Step " : fmt::format("### Steps {} to ", with_commas(first)),
                     with_commas(first + count - 1), title);
}

std::string paragraph(std::span<const std::string> sentences) {
  Pieces pieces;
  for (const std::string& text : sentences) pieces.push_back(prose(text));
  return joined(" ", std::move(pieces));
}

std::string commands(std::string_view lead, std::string_view text, std::string_view language) {
  if (text.empty()) return "";
  return joined("\n\n", {std::string(lead),
                         has_hidden_characters(text)
                             ? "A name here has a character that does not show. Copy it from the "
                               "file itself, and do not retype it."
                             : "",
                         exact_code_block(text, language)});
}

std::string source_families(const migration::Plan& plan, std::span<const std::uint32_t> tables) {
  inventory::FamilyTally sources;
  for (const std::uint32_t table : tables) {
    poll_interrupt();
    sources.add(plan.change().after.tables.id(table));
  }
  return families(sources.largest(2), "table");
}

std::string_view name_of(Load::Reason reason) {
  constexpr std::string_view kNames[] = {"rebuild", "rebuild", "reload", "create",
                                         "reload",  "split",   "merge"};
  return kNames[static_cast<int>(reason)];
}

LoadSection load_section(const migration::Runbook& runbook, std::size_t load, std::size_t step,
                         Room room) {
  const migration::Plan& plan = runbook.plan();
  const Load& own = plan.loads()[load];
  const bool into = own.reason == Load::Reason::kMerge || own.reason == Load::Reason::kSplit;
  const std::string heading = steps_heading(
      step, 1, std::string(name_of(own.reason)) + (into ? " into " : " ") + code_span(own.sink));
  const std::size_t sources = plan.sources_of_load(load).size();
  const auto without_commands = [&] {
    return LoadSection{
        section(
            heading,
            {origins_table(plan, load, room),
             fmt::format(
                 "This report has no room for the commands that load its {}. Take them from {}.",
                 amount(sources, "source"), kTakeTheRunbook)}),
        false};
  };
  if (room == Room::kReport && sources > kMostListedSources) return without_commands();
  const migration::LoadCommands typed = runbook.load(load);
  if (room == Room::kReport && typed.settings.size() > kMostSettingsBytes)
    return without_commands();

  Pieces blocks = {paragraph(typed.notes), origins_table(plan, load, room)};
  if (typed.target.empty()) return {section(heading, std::move(blocks)), true};
  const std::string target = code_span(typed.target);
  if (!typed.swap.empty() && !runbook.statements().creates_tables()) {
    blocks.push_back(
        typed.create.empty()
            ? fmt::format("Create {}, with the columns of all its sources.", target)
            : commands("Create an empty table, and add any column that it lacks for its sources:",
                       typed.create, "sql"));
  }
  blocks.push_back(
      commands(fmt::format("Snapshot {} into {}{}",
                           sources == 1 ? "its source" : "its " + amount(sources, "source"), target,
                           typed.swap.empty() ? ":" : ", which must hold no rows yet:"),
               typed.settings, "yaml"));
  if (count_chars(typed.settings) > kMostYamlCharacters) {
    blocks.emplace_back(
        "Flink CDC reads no file of this size. Share the entries of `tables` among several jobs.");
  }
  blocks.push_back(counts(runbook, load, typed, room));
  blocks.push_back(commands(own.exists ? "Swap it in:" : "Give it its name:", typed.swap, "sql"));
  blocks.push_back(commands("To undo, once any later steps are undone:", typed.undo, "sql"));
  if (!typed.undo.empty()) {
    blocks.push_back(fmt::format(
        "The undo leaves {}. Look at what it holds, and remove it before you load again.", target));
  }
  return {section(heading, std::move(blocks)), true};
}

}  // namespace route_router::output

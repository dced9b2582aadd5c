#include "audit/migration/runbook.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string_view>

#include "audit/migration/sink_changes.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/yaml/scalar.h"
#include "flink/connectors/sinks.h"
#include "flink/pipeline/yaml.h"

namespace route_router::migration {
namespace {

using Reason = Load::Reason;

std::string_view why_load(Reason reason) {
  switch (reason) {
    case Reason::kUnreadRows:
      return "Optional: this sink keeps the rows of tables that no longer reach it, and they stop "
             "changing. Take this step only if those rows must go.";
    case Reason::kLeftRows:
      return "This sink stays in use, and holds the rows of tables that move to another.";
    case Reason::kCreate:
      return "This sink gains tables whose earlier rows it lacks.";
    case Reason::kSplit:
      return "This sink takes some of the tables of another.";
    case Reason::kMerge:
      return "Tables from other sinks join this one. Check the primary keys first: rows with equal "
             "keys overwrite each other.";
    case Reason::kSinkChange:
    case Reason::kReload:
      break;
  }
  return "";
}

// What happens to a table that is there already.
std::string_view fate_of_table(const Load& load, bool is_staged) {
  if (load.is_shared) {
    return "Another job writes this table, so it is loaded in place. It keeps the rows that it "
           "has, stale ones too, and its count includes them. There is no undo.";
  }
  if (is_staged) {
    return load.exists && !load.was_written
               ? "A table of this name exists, and the old job does not write it. Make sure that "
                 "nothing else does: the swap sets it aside, and no step drops it."
               : "";
  }
  return load.exists
             ? "The sink cannot swap this table, so it is loaded in place, with no undo. It "
               "keeps any stale rows unless you empty it first, with the sink's own tools."
             : "The sink cannot swap this table, so it is loaded in place. To undo, remove "
               "it with the sink's own tools, unless it was there before.";
}

// A `source-table` for every id that has as many parts as one of these tables.
std::string any_table(const inventory::RoutedTables& routing,
                      std::span<const std::uint32_t> tables) {
  std::set<std::size_t> part_counts;
  bool has_line_end = false;
  for (const std::uint32_t table : tables) {
    poll_interrupt();
    const std::string_view id = routing.emitted(table);
    part_counts.insert(std::ranges::count(id, '.') + 1);
    for (const char* end : {"\n", "\r", "\u0085", "\u2028", "\u2029"}) {
      has_line_end |= contains(id, end);
    }
  }
  std::vector<Parts> entries;
  entries.reserve(part_counts.size());
  for (const std::size_t count : part_counts) {
    entries.emplace_back(count, has_line_end ? R"([\s\S]+)" : R"(\.+)");
  }
  return write_parts(entries, version_of(routing));
}

}  // namespace

Runbook::Runbook(const Plan& plan)
    : plan_(plan), statements_(plan.change().sink()), lister_(plan.change().after) {}

std::string Runbook::staging_table(std::size_t number) const {
  const Load& load = plan_.loads()[number];
  return load.can_swap ? plan_.spare_names().for_table(load.sink, "load", number + 1) : "";
}

std::string Runbook::replaced_table(std::size_t number) const {
  return plan_.spare_names().for_table(plan_.loads()[number].sink, "replaced", number + 1);
}

std::vector<std::string> Runbook::reasons(std::size_t number) const {
  const Load& load = plan_.loads()[number];
  std::vector<std::string> notes = {std::string(why_load(load.reason))};
  const SinkChange sink_change = sink_change_of(plan_.change());
  if (sink_change.of_type()) {
    notes = {"The type of the sink changes, so this table has none of its sources' earlier rows."};
  } else if (const std::optional<TopicChange> topics = sink_change.topic_of(load.sink)) {
    notes.push_back(
        fmt::format("Its topic changes from {} to {}, which has none of the earlier rows. Move the "
                    "consumers too.",
                    quote(topics->from), quote(topics->to)));
  }
  std::set<Obstacle> obstacles;
  for (const std::uint32_t step : plan_.steps_of_load(number)) {
    poll_interrupt();
    obstacles.insert(plan_.steps()[step].obstacle);
  }
  obstacles.erase(Obstacle::kSinkType);
  for (const Obstacle obstacle : obstacles) notes.emplace_back(trim(why_no_rename(obstacle)));
  if (load.has_twin) {
    notes.emplace_back(
        "Another name differs from this one only in letter case. If the server takes them for one "
        "table, settle that first.");
  }
  return notes;
}

LoadCommands Runbook::load(std::size_t number) const {
  const Load& load = plan_.loads()[number];
  const Change& change = plan_.change();
  LoadCommands commands = {reasons(number)};
  const auto problem =
      connectors::check_sink_name(change.sink(), load.sink, version_of(change.after));
  if (problem && problem->certain) {
    commands.notes.push_back(fmt::format(
        "It cannot be loaded: {}. Correct the rule or exclude its tables, then plan again.",
        problem->message));
    return commands;
  }
  const std::string staging = staging_table(number);
  if (staging.empty() && load.reason <= Reason::kLeftRows) {
    commands.notes.emplace_back(
        "It cannot be replaced, and a load in place would remove no row. If those rows must go, "
        "delete them with the sink's own tools.");
    return commands;
  }
  commands.notes.emplace_back(fate_of_table(load, !staging.empty()));
  commands.target = staging.empty() ? std::string(load.sink) : staging;
  const connectors::RestatedOptions options =
      connectors::restate_options(change.sink(), load.sink, commands.target);
  for (const std::string& key : options.unknown) {
    commands.notes.push_back(
        fmt::format("The value of {} is not known here. Make it say of {} what it says of {}, or "
                    "the table is partitioned otherwise.",
                    quote(key), quote(staging), quote(load.sink)));
  }
  commands.settings = settings(number, commands.target, options.values);
  commands.sink_count = statements_.count(commands.target);
  if (staging.empty()) return commands;

  if (!load.model.empty()) commands.create = statements_.create_like(staging, load.model);
  if (load.exists) {
    const std::string replaced = replaced_table(number);
    commands.swap = statements_.swap_in(load.sink, staging, replaced);
    commands.undo = statements_.swap_back(load.sink, staging, replaced);
  } else {
    commands.swap = statements_.rename(staging, load.sink);
    commands.undo = statements_.rename(load.sink, staging);
  }
  return commands;
}

std::string Runbook::settings(std::size_t number, std::string_view target,
                              const connectors::OptionValues& sink_options) const {
  const inventory::RoutedTables& routing = plan_.change().after;
  const std::span<const std::uint32_t> sources = plan_.sources_of_load(number);
  pipeline::Document one_rule;
  routing::RuleSpec& rule = one_rule.rules.emplace_back();
  rule.source_table = any_table(routing, sources);
  rule.sink_table = literal_sink(target, version_of(routing));
  std::string text =
      fmt::format("source:\n  tables: {}\n  scan.startup.mode: {}\n",
                  yaml::spell(lister_.tables_value(sources)),
                  version_of(routing).source.has_snapshot_mode ? "snapshot" : "initial");
  if (!sink_options.empty()) text += "sink:\n";
  for (const auto& [key, value] : sink_options) {
    text += fmt::format("  {}: {}\n", yaml::spell(key), yaml::spell(value));
  }
  text.append(pipeline::write_route_block(one_rule)).pop_back();
  return text;
}

std::string Runbook::source_count(std::size_t number) const {
  return connectors::count_in_source(plan_.change().after.rules.document().source,
                                     lister_.listed_ids(plan_.sources_of_load(number)));
}

std::string Runbook::drop_replaced(std::size_t number) const {
  const Load& load = plan_.loads()[number];
  return load.was_written && load.can_swap ? statements_.drop(replaced_table(number)) : "";
}

std::vector<std::string> Runbook::load_advice() const {
  const inventory::RoutedTables& routing = plan_.change().after;
  const std::optional<connectors::Connector>& source = routing.rules.document().source;
  std::vector<std::string> advice = {
      "Each load is a job of its own: a copy of the new pipeline, with the step's keys under "
      "\"source\" and \"sink\", and the step's \"route\" in place of its own, started without "
      "state.",
      version_of(routing).source.has_snapshot_mode ? "It ends by itself."
                                                   : "Stop it once it has read every table."};
  if (source && source->type == "postgres") {
    advice.emplace_back(
        "Give it a slot.name of its own, so that the old job's slot stays as it is.");
  }
  if (statements_.creates_tables()) {
    advice.emplace_back(
        "It creates the table that it writes. If you define tables by hand, create that one first, "
        "with the columns of all its sources.");
  }
  advice.emplace_back(
      "Row counts are equal unless the source changes meanwhile, a transform filters rows, or keys "
      "collide. Do not copy rows between sinks instead: that revives deleted rows and can "
      "overwrite newer ones.");
  return advice;
}

Retirement Runbook::retirement(std::size_t number) const {
  const Leftover& leftover = plan_.leftovers()[number];
  const std::string spare = plan_.spare_names().for_table(leftover.sink, "retired", number + 1);
  Retirement retirement = {statements_.rename(leftover.sink, spare),
                           statements_.rename(spare, leftover.sink), statements_.drop(spare)};
  return leftover.is_doubtful || retirement.rename.empty() ? Retirement() : retirement;
}

std::string Runbook::start_command(bool new_job, bool from_savepoint) const {
  const Change& change = plan_.change();
  const std::string_view restore =
      version_of(new_job ? change.after : change.before).restore.has_option
          ? R"( --from-savepoint "$SAVEPOINT")"
          : R"( # with "execution.savepoint.path: $SAVEPOINT" in Flink's configuration)";
  return fmt::format(R"(flink-cdc.sh "${}_PIPELINE"{})", new_job ? "NEW" : "OLD",
                     from_savepoint ? restore : "");
}

}  // namespace route_router::migration

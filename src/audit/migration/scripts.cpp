#include "audit/migration/scripts.h"

#include <algorithm>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::migration {
namespace {

using connectors::Rename;

// More sources than this are counted by a pattern.
constexpr std::size_t kMostListedSources = 4;
// PostgreSQL locks several objects for each dropped table, and by default has room for 6,400.
constexpr std::size_t kDropsInTransaction = 200;

bool are_only_cycles(std::span<const Step> renames) {
  bool in_cycle = false;
  return std::ranges::all_of(renames, [&](const Step& step) {
    const bool is_inside = in_cycle || step.leads_to_spare;
    in_cycle = is_inside && !step.leaves_spare;
    return is_inside;
  });
}

}  // namespace

Scripts::Scripts(const Plan& plan, std::optional<schema::Dialect> source)
    : plan_(plan),
      source_(source),
      statements_(plan.change().sink()),
      lister_(plan.change().after) {
  for (const Step& step : plan.renames()) {
    poll_interrupt();
    renames_.push_back({step.old_sink.value_or(""), step.new_sink.value_or("")});
  }
  bool is_all_loaded = !plan.needs_fix();
  for (std::size_t number = 0; number < plan.loads().size(); ++number) {
    poll_interrupt();
    const Load& load = plan.loads()[number];
    is_all_loaded &= load.way == Load::Way::kSpare || load.way == Load::Way::kByHand;
    if (load.way != Load::Way::kSpare) continue;
    if (load.exists) set_aside(load.sink, "replaced", number + 1, load.was_written);
    renames_.push_back({names_.keep(plan.target_of_load(number)), load.sink});
  }
  for (std::size_t number = 0; number < plan.leftovers().size(); ++number) {
    poll_interrupt();
    const Leftover& leftover = plan.leftovers()[number];
    const std::string other = beside(leftover.sink, "route_");
    if (leftover.is_doubtful || statements_.rename({leftover.sink, other}).empty()) {
      unmoved_.push_back(leftover.sink);
    } else {
      set_aside(leftover.sink, "retired", number + 1, true);
    }
  }
  withholds_drops_ = !is_all_loaded && !drops_.empty();
  if (withholds_drops_) drops_.clear();
  name_markers();
}

void Scripts::set_aside(std::string_view table, std::string_view purpose, std::size_t number,
                        bool drops) {
  last_set_aside_ = names_.keep(plan_.spare_names().for_table(table, purpose, number));
  renames_.push_back({table, last_set_aside_});
  if (drops) drops_.push_back(last_set_aside_);
}

// Where renames are atomic, any that is not in a cycle stops a second run of them all.
void Scripts::name_markers() {
  const std::span<const Step> own = plan_.renames();
  if (std::ranges::none_of(own, &Step::leads_to_spare)) return;
  if (statements_.is_atomic() && (renames_.size() > own.size() || !are_only_cycles(own))) return;
  const std::string stem = beside(renames_.front().from, "route_plan_" + plan_.tag());
  applied_ = stem + "_applied";
  unapplied_ = stem + "_unapplied";
  started_ = stem + "_started";
  unstarted_ = stem + "_unstarted";
}

// Those that no earlier rename puts there.
void Scripts::require_tables(std::span<const Rename> renames,
                             std::vector<std::string>& lines) const {
  TextPool made;
  lines.emplace_back("-- Stop before anything is renamed, if a table is not there.");
  for (const Rename& rename : renames) {
    poll_interrupt();
    if (!made.find(rename.from)) lines.push_back(statements_.require(rename.from));
    made.add(rename.to);
  }
}

std::string Scripts::apply() const {
  if (renames_.empty()) return "";
  std::vector<std::string> lines;
  if (!statements_.is_atomic()) {
    require_tables(renames_, lines);
    if (has_markers()) lines.push_back(statements_.create_marker(started_));
    lines.push_back(statements_.rename_all(renames_));
    if (has_markers()) lines.push_back(statements_.create_marker(applied_));
    return join(lines, "\n");
  }
  for (std::size_t number = 0; number < plan_.loads().size(); ++number) {
    poll_interrupt();
    const Load& load = plan_.loads()[number];
    if (load.way != Load::Way::kSpare || load.witness.empty()) continue;
    if (lines.empty()) lines.emplace_back("-- Fail if the load has not filled a spare table.");
    lines.push_back(statements_.require_rows(plan_.target_of_load(number), load.witness));
  }
  std::vector<Rename> renames = renames_;
  if (has_markers()) {
    lines.emplace_back("-- An empty table records that this has run, so that a second run fails.");
    lines.push_back(statements_.ensure_marker(unapplied_, applied_));
    renames.insert(renames.begin(), {unapplied_, applied_});
  }
  lines.push_back(statements_.rename_all(renames));
  return statements_.transaction(join(lines, "\n"));
}

std::string Scripts::undo() const {
  if (renames_.empty()) return "";
  std::vector<Rename> renames;
  if (has_markers()) renames.push_back({applied_, unapplied_});
  for (auto rename = renames_.rbegin(); rename != renames_.rend(); ++rename) {
    renames.push_back({rename->to, rename->from});
  }
  std::vector<std::string> lines;
  if (!statements_.is_atomic()) {
    if (has_markers()) renames.push_back({started_, unstarted_});
    require_tables(renames, lines);
  }
  lines.push_back(statements_.rename_all(renames));
  return statements_.transaction(join(lines, "\n"));
}

// The table that apply() sets aside last shows that it has ended, so it is dropped last.
std::string Scripts::retire() const {
  std::vector<std::string> parts;
  for (std::size_t first = 0; first < drops_.size(); first += kDropsInTransaction) {
    std::vector<std::string> lines = {"-- Stop unless all renames have been made.",
                                      statements_.require(last_set_aside_)};
    if (first == 0 && !statements_.is_atomic()) {
      for (const Load& load : plan_.loads()) {
        poll_interrupt();
        if (load.way == Load::Way::kSpare) lines.push_back(statements_.require(load.sink));
      }
    }
    if (first == 0 && has_markers()) {
      lines.push_back(statements_.drop(applied_));
      lines.push_back(statements_.drop(started_));
    }
    for (std::size_t at = first; at < std::min(first + kDropsInTransaction, drops_.size()); ++at) {
      poll_interrupt();
      lines.push_back(statements_.drop(drops_[at]));
    }
    parts.push_back(statements_.transaction(join(lines, "\n")));
  }
  return join(parts, "\n");
}

std::string Scripts::source_count(std::size_t load) const {
  const std::span<const std::uint32_t> tables = plan_.sources_of_load(load);
  const std::string_view label = plan_.loads()[load].sink;
  if (source_ && tables.size() > kMostListedSources) {
    if (const std::optional<std::string> regex = lister_.catalog_regex(tables))
      return connectors::count_matching(*source_, label, *regex);
  }
  return connectors::count_listed(source_, label, lister_.listed_ids(tables));
}

std::string Scripts::sink_count(std::size_t load) const {
  return statements_.count(plan_.target_of_load(load), plan_.loads()[load].sink);
}

}  // namespace route_router::migration

#include "audit/migration/scripts.h"

#include <algorithm>
#include <map>
#include <set>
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

// With the tag in the name, no script takes what an earlier plan has set aside for its own.
void Scripts::set_aside(std::string_view table, std::string_view purpose, std::size_t number,
                        bool was_written) {
  last_set_aside_ = names_.keep(plan_.spare_names().for_table(table, purpose, number, plan_.tag()));
  renames_.push_back({table, last_set_aside_});
  if (!was_written) return;
  ended_.push_back(table);
  if (!plan_.sinks_with_own_rows().contains(table)) drops_.push_back(last_set_aside_);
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

// A name that an earlier rename fills or frees is as it must be by then.
void Scripts::require_tables(std::span<const Rename> renames,
                             std::vector<std::string>& lines) const {
  TextPool touched;
  std::vector<std::string_view> free;
  lines.emplace_back("-- Stop before anything is renamed, if a table is not there.");
  for (const Rename& rename : renames) {
    poll_interrupt();
    if (!touched.find(rename.from)) lines.push_back(statements_.require(rename.from));
    if (!touched.find(rename.to)) free.push_back(rename.to);
    touched.add(rename.from);
    touched.add(rename.to);
  }
  if (std::string query = statements_.require_absent(free); !query.empty()) {
    lines.insert(lines.end(), {"-- Likewise if a new name is taken.", std::move(query)});
  }
}

// If an old table has rows, so must one of the spare tables that its sources go to. That holds
// unless some source goes to none, or has a new filter.
void Scripts::require_loads(std::vector<std::string>& lines) const {
  const Change& change = plan_.change();
  std::vector<std::optional<std::size_t>> load_of(change.after.size());
  for (std::size_t load = 0; load < plan_.loads().size(); ++load) {
    if (plan_.loads()[load].way != Load::Way::kSpare) continue;
    for (const std::uint32_t table : plan_.sources_of_load(load)) {
      poll_interrupt();
      const TransformChange* other = change.transforms ? change.transforms->of(table) : nullptr;
      if (other == nullptr || std::ranges::count(other->aspects, "rows") == 0)
        load_of[table] = load;
    }
  }
  std::map<std::string_view, std::set<std::optional<std::size_t>>> loads_of;
  for (const std::string_view old : ended_) loads_of[old];
  for (std::size_t table = 0; table < change.before.size(); ++table) {
    poll_interrupt();
    for (const inventory::Delivery& each : change.before.deliveries(table)) {
      const auto loads = loads_of.find(change.before.sink(each.sink));
      if (loads != loads_of.end()) loads->second.insert(load_of[table]);
    }
  }
  const std::size_t known = lines.size();
  for (const auto& [old, loads] : loads_of) {
    if (loads.empty() || loads.contains(std::nullopt)) continue;
    std::vector<std::string> spares;
    for (const auto& load : loads) spares.push_back(plan_.target_of_load(load.value_or(0)));
    std::string query = statements_.require_rows(old, spares);
    if (query.empty()) return;
    if (lines.size() == known)
      lines.emplace_back(
          "-- Fail if an old table has rows, and the load has brought none of them.");
    lines.push_back(std::move(query));
  }
}

std::string Scripts::apply() const {
  if (renames_.empty()) return "";
  std::vector<std::string> lines;
  if (!statements_.is_atomic()) {
    require_tables(renames_, lines);
    require_loads(lines);
    if (has_markers()) lines.push_back(statements_.create_marker(started_));
    lines.push_back(statements_.rename_all(renames_));
    if (has_markers()) lines.push_back(statements_.create_marker(applied_));
    lines.push_back(statements_.say("All renames are made."));
    return std::string(trim(join(lines, "\n")));
  }
  require_loads(lines);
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
  if (!statements_.is_atomic()) lines.push_back(statements_.say("All renames are reversed."));
  return statements_.transaction(std::string(trim(join(lines, "\n"))));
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

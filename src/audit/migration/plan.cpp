#include "audit/migration/plan.h"

#include <algorithm>
#include <utility>

#include "base/interrupt.h"

#include "audit/migration/notes.h"
#include "audit/migration/pairs.h"
#include "audit/migration/schedule.h"
#include "flink/connectors/sink_facts.h"

namespace route_router::migration {

Plan::Plan(const Change& change, const ExistingTables& existing,
           std::span<const std::string_view> of_other_jobs, std::size_t job_number)
    : change_(change), spare_names_(job_number) {
  SinkIndex sinks(change, existing, of_other_jobs, spare_names_);
  {
    Pairs pairs = pair_sinks(change, sinks);
    steps_ = schedule(change, pairs, sinks, spare_names_);
    tables_ = std::move(pairs.tables);
  }
  loads_ = find_loads(change, sinks, steps_);
  if (change.changes_sink_type()) restore_ = Restore::kWrongTable;
  for (const Step& step : steps_) {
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

bool Plan::retires_tables() const {
  return change_.changes_sink_type() || !leftovers().empty() ||
         std::ranges::any_of(loads(),
                             [&](const Load& load) { return load.was_written && load.can_swap; });
}

std::string Plan::note(const Step& step) const { return note_for(step, change_); }

}  // namespace route_router::migration

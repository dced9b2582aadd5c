// The runbook of a migration, and the lines that sum its steps up at the top of a report too.
#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "audit/migration/sink_changes.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "output/formats.h"
#include "output/markdown_commands.h"
#include "output/markdown_steps.h"
#include "output/markdown_text.h"
#include "output/wording.h"

namespace route_router::output {
namespace {

std::string steps_line(const migration::Plan& plan) {
  using migration::Action;
  std::size_t renames = 0;
  for (const migration::Step& step : plan.steps()) {
    poll_interrupt();
    renames += step.action == Action::kRename ? 1 : 0;
  }
  std::map<std::string_view, std::size_t> loads;
  for (const migration::Load& load : plan.loads()) {
    poll_interrupt();
    ++loads[name_of(load.reason)];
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
  return amount(sinks, "sink") + " must be loaded again, because " +
         (change.of_type() ? "the type of the sink changes." : "rows go to another topic.");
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

void write_runbook(const audit::Result& result, const Write& write) {
  const auto put = [&](const std::string& block) {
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
    put(fmt::format(
        "## {}Flink CDC {}{}", job.name.empty() ? "" : fmt::format("Job {}: ", code_span(job.name)),
        job.old->version == job.pipeline.version ? "" : prose(job.old->version) + " to ",
        prose(job.pipeline.version)));
    if (!own.migration) {
      put(job.pipeline.refusal ? fmt::format("There is no plan, as no table can be routed: {}.",
                                             prose(job.pipeline.refusal->message))
                               : "There is no plan, as no tables were given.");
      continue;
    }
    put(bullets(steps_summary(own.migration->plan)));
    for_each_step_section(own.migration->plan, put);
  }
}

}  // namespace route_router::output

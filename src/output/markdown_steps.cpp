#include "output/markdown_steps.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "output/markdown_text.h"
#include "output/wording.h"

namespace route_router::output {
namespace {

using migration::Action;
using migration::Step;

constexpr std::size_t kShownSteps = 25;

// `first` and `last` count from 0.
std::string steps_heading(std::size_t first, std::size_t last, Action action) {
  return (first == last ? "### Step " : "### Steps " + number(first + 1) + " to ") +
         number(last + 1) + ": " + std::string(name_of(action));
}

// Consecutive steps with one action and one note.
std::string like_steps(const migration::Plan& plan, std::size_t first, std::size_t last) {
  const auto sink = [](std::optional<std::string_view> id) { return id ? code_span(*id) : "none"; };
  Rows rows;
  Pieces statements;
  Pieces undos;
  for (std::size_t i = first; i <= last; ++i) {
    const Step& step = plan.steps()[i];
    inventory::FamilyTally sources;
    for (std::string_view id : plan.source_tables(step)) sources.add(id);
    rows.push_back({number(i + 1), sink(step.old_sink), sink(step.new_sink),
                    families(sources.largest(2), "table")});
    statements.push_back(plan.statement(step).value_or(""));
    undos.insert(undos.begin(), plan.undo(step).value_or(""));
  }
  const Step& step = plan.steps()[first];
  Pieces blocks = {prose(plan.note(step)),
                   table({"Step:", "Old sink", "New sink", "Source tables"}, rows)};
  if (step.action == Action::kRename) {
    blocks.push_back(code_block(joined("\n", statements), "sql"));
    blocks.push_back("To undo, once any later steps are undone:\n\n" +
                     code_block(joined("\n", undos), "sql"));
  }
  return section(steps_heading(first, last, step.action), std::move(blocks));
}

}  // namespace

Pieces steps_summary(const migration::Plan& plan) {
  std::vector<Action> actions;
  std::map<Action, std::size_t> counts;
  std::size_t stale = 0;
  std::optional<bool> savepoint_ok;
  for (const Step& step : plan.steps()) {
    poll_interrupt();
    if (counts[step.action]++ == 0) actions.push_back(step.action);
    stale += step.stale_data ? 1 : 0;
    if (step.savepoint_ok) savepoint_ok = savepoint_ok.value_or(true) && *step.savepoint_ok;
  }
  if (actions.empty()) return {};
  Pieces items;
  for (Action action : actions)
    items.push_back(number(counts[action]) + " " + std::string(name_of(action)));
  return {
      labelled(amount(plan.steps().size(), "step"), joined(", ", items) + "."),
      labelled("Savepoint", !savepoint_ok ? ""
                            : *savepoint_ok
                                ? "no step keeps one from being restored, but see each step's note."
                                : "cannot be restored. Restart the job without state."),
      labelled("Stale data", stale == 0 ? ""
                                        : amount(stale, "step leads", "steps lead") +
                                              " to a sink that already exists.")};
}

std::string steps_section(const migration::Plan& plan) {
  const std::vector<Step>& steps = plan.steps();
  std::map<Action, std::size_t> shown;
  Pieces blocks;
  for (std::size_t first = 0, last = 0; first < steps.size(); first = ++last) {
    poll_interrupt();
    const Action action = steps[first].action;
    const auto goes_on = [&] {
      return last + 1 < steps.size() && steps[last + 1].action == action;
    };
    if (shown[action]++ < kShownSteps) {
      const std::string note = plan.note(steps[first]);
      for (; goes_on() && shown[action] < kShownSteps && plan.note(steps[last + 1]) == note; ++last)
        ++shown[action];
      blocks.push_back(like_steps(plan, first, last));
      continue;
    }
    while (goes_on()) ++last;
    blocks.push_back(section(steps_heading(first, last, action) + ", not shown",
                             {"This report has no room for " + amount(last - first + 1, "step") +
                              " here. Take the whole plan from `route_migration_plan` or "
                              "`route-audit --format json`."}));
  }
  return section("## Steps", std::move(blocks));
}

}  // namespace route_router::output

#include "audit/checks/expectations.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "audit/checks/places.h"
#include "audit/checks/wrong_sinks.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace route_router::checks {
namespace {

using SinkNames = std::span<const std::string_view>;

// What the jobs do with one table.
struct Outcome {
  std::vector<std::string_view> sinks;  // sorted and distinct
  // The job that is most to blame if they are wrong, and its number for the table.
  std::size_t job = 0;
  std::optional<std::size_t> table;
};

Outcome outcome_of(std::string_view id, SinkNames wanted,
                   std::span<const inventory::RoutedTables* const> jobs) {
  enum Suspicion : std::uint8_t { kNone, kHasTable, kReadsTable, kSendsAstray };
  Outcome outcome;
  Suspicion worst = kNone;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    const inventory::RoutedTables& routed = *jobs[job];
    const std::optional<std::size_t> table = routed.tables.find(id);
    if (!table) continue;
    Suspicion suspicion =
        routed.status(*table) == pipeline::Status::kExcluded ? kHasTable : kReadsTable;
    for (const inventory::Delivery& delivery : routed.deliveries(*table)) {
      outcome.sinks.push_back(routed.sink(delivery.sink));
      if (!std::ranges::binary_search(wanted, outcome.sinks.back())) suspicion = kSendsAstray;
    }
    if (suspicion <= worst) continue;
    worst = suspicion;
    outcome.job = job;
    outcome.table = table;
  }
  std::ranges::sort(outcome.sinks);
  outcome.sinks.erase(std::unique(outcome.sinks.begin(), outcome.sinks.end()), outcome.sinks.end());
  return outcome;
}

Finding describe_outcome(std::string_view id, SinkNames wanted, const Outcome& outcome,
                         const inventory::RoutedTables& routed) {
  std::string happens = "goes to " + sinks_in_words(outcome.sinks);
  std::string cure = wanted.empty() ? "Keep the source from selecting it" : "Mend the rule";
  if (!outcome.table) {
    happens = "is not among the source's tables";
    cure = "Check its name and the table list";
  } else if (routed.status(*outcome.table) == pipeline::Status::kExcluded) {
    happens = "is not read";
    cure = "Let the source select it";
  } else if (routed.status(*outcome.table) == pipeline::Status::kError) {
    happens = "cannot be routed";
  } else if (routed.status(*outcome.table) == pipeline::Status::kUnrouted && !wanted.empty()) {
    happens = "matches no rule and " + happens;
    cure = "Widen a rule or add one";
  }
  Finding finding{.code = "unexpected_sink",
                  .table_id = std::string(id),
                  .message = fmt::format(
                      "table {} {}, but is expected {}", quote(id), happens,
                      wanted.empty() ? "not to be read" : "to go to " + sinks_in_words(wanted)),
                  .hint = cure + ". If this is meant, change the file of expected sinks.",
                  .place = source_place(connectors::kTablesKey)};
  const auto stray = std::ranges::find_if(outcome.sinks, [&](std::string_view sink) {
    return !std::ranges::binary_search(wanted, sink);
  });
  if (stray != outcome.sinks.end()) finding.sink_table = *stray;
  finding.details.add("expected", Value::of(wanted)).add("sinks", Value::of(outcome.sinks));
  return finding;
}

}  // namespace

void check_expectations(const inventory::ExpectedSinks& expected,
                        std::span<const inventory::RoutedTables* const> jobs,
                        const std::function<void(std::size_t job, const Finding&)>& report) {
  std::deque<WrongSinks> suspects;
  for (const inventory::RoutedTables* routed : jobs) suspects.emplace_back(*routed);
  for (std::size_t listed = 0; listed < expected.tables.size(); ++listed) {
    poll_interrupt();
    const std::string_view id = expected.tables.id(listed);
    const SinkNames wanted = expected.sinks[listed];
    const Outcome outcome = outcome_of(id, wanted, jobs);
    const inventory::RoutedTables& routed = *jobs[outcome.job];
    const bool fails = outcome.table && routed.failure(*outcome.table) != nullptr;
    if (!fails && std::ranges::equal(outcome.sinks, wanted)) continue;
    Finding finding = describe_outcome(id, wanted, outcome, routed);
    if (outcome.table) {
      std::vector<WrongSinks::Wanted> sinks;
      for (const std::string_view sink : wanted) sinks.push_back({sink, sink});
      suspects[outcome.job].blame(finding, *outcome.table, sinks);
    }
    report(outcome.job, finding);
  }
}

}  // namespace route_router::checks

#include "audit/estate/stale_sinks.h"

#include <span>
#include <vector>

#include "audit/checks/places.h"
#include "base/text.h"

namespace route_router::estate {
namespace {

// `"a"`, or `"a" and 3 more tables`.
std::string some_tables(std::span<const std::string_view> ids) {
  return quote(ids.front()) +
         (ids.size() == 1 ? "" : " and " + amount(ids.size() - 1, "more table"));
}

std::string stale_message(const ReconciledSink& sink) {
  const std::string subject = "sink " + quote(sink.sink_table);
  if (sink.state == SinkState::kAbandoned) {
    return subject + " is abandoned, with the old rows of " + some_tables(sink.frozen_sources);
  }
  std::vector<std::string> faults;
  if (!sink.gap_sources.empty()) {
    faults.push_back(fmt::format("a gap in the rows of {}, which went elsewhere for a time",
                                 some_tables(sink.gap_sources)));
  }
  if (!sink.frozen_sources.empty()) {
    faults.push_back(fmt::format("frozen rows of {}, which no job sends there today",
                                 some_tables(sink.frozen_sources)));
  }
  return subject + (sink.state == SinkState::kMissing ? ", if it exists, has " : " has ") +
         join(faults, ", and ");
}

}  // namespace

std::string advice_for(const ReconciledSink& sink) {
  if (sink.state == SinkState::kForeign) {
    return "None of these jobs writes it, or did in the history given. Find out whose it is "
           "before you drop it or route a table there.";
  }
  if (sink.state == SinkState::kMissing) {
    return "The list lacks it, though it is written. See that the list is recent and that the job "
           "runs. If it was dropped, snapshot all its source tables again.";
  }
  if (!sink.is_stale()) return "";
  if (sink.awaits_migration) {
    return "This is its state before the migration, which changes the tables that it gets. Drop or "
           "delete nothing now: take the plan's steps, and see that it ends up with a whole "
           "snapshot of each of its sources and no other rows.";
  }
  if (sink.may_be_in_use) {
    return "A sink that is in use differs from it only in letter case, and on some servers is the "
           "same table. Drop it only if the sink lists both names.";
  }
  if (sink.state == SinkState::kAbandoned) {
    return "Nothing updates it. Point its readers to the sinks that its source tables have today, "
           "and drop it once those are whole. If a source is gone or not read, this may be the "
           "only copy of its rows.";
  }
  std::vector<std::string> sentences;
  if (!sink.gap_sources.empty()) {
    sentences.emplace_back(
        "Delete the rows of the tables with a gap, and snapshot those tables again: a snapshot "
        "alone leaves the rows that were deleted meanwhile.");
  }
  if (!sink.frozen_sources.empty()) {
    sentences.emplace_back(
        "Delete the frozen tables' rows, which get no updates, or route those tables here again.");
  }
  sentences.emplace_back(
      "Where no column tells the tables apart, empty the sink and snapshot all its sources.");
  return join(sentences, " ");
}

void check_stale(const ReconciledSink& sink, const JobReport& report) {
  if (!sink.is_stale()) return;
  Finding finding = {.severity = Severity::kWarning,
                     .code = "stale_sink",
                     .rule = sink.rule,
                     .sink_table = std::string(sink.sink_table),
                     .message = stale_message(sink),
                     .hint = advice_for(sink),
                     .place = sink.rule ? checks::sink_table_place(*sink.rule) : Place{"sink"}};
  finding.details.add("state", Value::of(name_of(sink.state)))
      .add("frozen_tables", Value::of(sink.frozen_sources.size()))
      .add("gap_tables", Value::of(sink.gap_sources.size()));
  report(sink.job, finding);
}

}  // namespace route_router::estate

// Sinks that several jobs write, and sinks that a job's past has left stale.

#include "audit/checks/support.h"
#include "flink/connectors/systems.h"

namespace route_router::checks {
namespace {

using estate::Estate;
using estate::JobDelivery;
using estate::ReconciledSink;
using estate::SharedSink;
using estate::SinkState;

Finding finding_at(Code code, const Estate& estate, const JobDelivery& arrival) {
  const Delivery& delivery = arrival.delivery;
  return {.severity = Severity::kWarning,
          .code = code,
          .rule = delivery.rule,
          .sink_table = std::string(estate.jobs()[arrival.job].routed->sink(delivery.sink))};
}

Finding describe_sharing(const Estate& estate, const SharedSink& sink) {
  Finding finding = finding_at("shared_across_jobs", estate, sink.second);
  if (finding.rule) finding.place = sink_table_place(*finding.rule);
  finding.message = fmt::format(
      "jobs {} write sink {}, and each evolves its schema unaware of the other{}",
      estate.quoted_names(sink.jobs), quote(sink.sink_table), sink.jobs.size() > 2 ? "s" : "");
  finding.hint =
      "Let one job write the sink, or give each job a sink of its own. If they must share it, "
      "change the schemas of all their tables together.";
  if (finding.sink_table != sink.sink_table) {
    finding.hint +=
        fmt::format(" This job calls it {}, which is or may be the same name downstream.",
                    quote(finding.sink_table.value_or("")));
  }
  std::vector<std::string_view> names;
  for (const std::uint32_t job : sink.jobs) names.push_back(estate.jobs()[job].name);
  return finding.with("jobs", names);
}

bool name_different_hosts(const estate::Job& a, const estate::Job& b) {
  const auto host_of = [](const estate::Job& job) {
    return connectors::source_server(job.routed->rules.document().source, "");
  };
  return host_of(a) && host_of(b) && host_of(a) != host_of(b);
}

Finding describe_repeat(const Estate& estate, const SharedSink& sink,
                        const SharedSink::Repeat& repeat) {
  const estate::Job& job = estate.jobs()[repeat.again.job];
  const estate::Job& first = estate.jobs()[repeat.first_job];
  const std::string_view table = job.routed->tables.id(repeat.again.delivery.table);
  Finding finding = finding_at("read_twice", estate, repeat.again);
  finding.table_id = table;
  finding.place = source_place(kTablesKey);
  finding.message =
      fmt::format("jobs {} and {} both deliver table {} to sink {}", quote(first.name),
                  quote(job.name), quote(table), quote(sink.sink_table));
  finding.hint =
      "Each change is written twice, and the job that lags puts old values back. Leave the table "
      "out of one job's source.";
  if (name_different_hosts(first, job)) {
    finding.hint +=
        " The sources name different hosts, but the jobs were given the same tables. If those are "
        "not copies of one server, give each job tables of its own.";
  }
  return finding.with("other_job", first.name);
}

std::string some_tables(std::span<const std::string_view> ids) {
  return quote(ids.front()) + and_more(ids.size(), "table");
}

std::string stale_message(const ReconciledSink& sink) {
  const std::string subject = "sink " + quote(sink.sink_table);
  if (sink.state == SinkState::kAbandoned) {
    return fmt::format("{} is abandoned, with the old rows of {}", subject,
                       some_tables(sink.frozen_sources));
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
  return fmt::format("{}{} has {}", subject,
                     sink.state == SinkState::kMissing ? ", if it exists," : "",
                     join(faults, ", and "));
}

}  // namespace

void check_sharing(const Estate& estate, const SharedSink& sink, const JobReport& report) {
  report(sink.second.job, describe_sharing(estate, sink));
  for (const SharedSink::Repeat& repeat : sink.repeats) {
    poll_interrupt();
    report(repeat.again.job, describe_repeat(estate, sink, repeat));
  }
}

void check_stale_sink(const ReconciledSink& sink, const JobReport& report) {
  if (!sink.is_stale()) return;
  Finding finding = {.severity = Severity::kWarning,
                     .code = "stale_sink",
                     .rule = sink.rule,
                     .sink_table = std::string(sink.sink_table),
                     .message = stale_message(sink),
                     .hint = advice_for(sink),
                     .place = sink.rule ? sink_table_place(*sink.rule) : Place{"sink"}};
  finding.with("state", name_of(sink.state))
      .with("frozen_tables", sink.frozen_sources.size())
      .with("gap_tables", sink.gap_sources.size());
  report(sink.job, finding);
}

}  // namespace route_router::checks

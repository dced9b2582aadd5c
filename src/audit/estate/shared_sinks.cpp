#include "audit/estate/shared_sinks.h"

#include <algorithm>
#include <string>
#include <unordered_map>

#include "audit/checks/places.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/sink_facts.h"

namespace route_router::estate {
namespace {

// `feeds` are of different jobs.
SharedSink gather_shared_sink(const Estate& estate, std::span<const Feed> feeds) {
  SharedSink sink = {
      feeds[0].sink_id(), {}, {feeds[1].period->job, feeds[1].deliveries().front()}, {}, {}};
  struct Delivered {
    std::uint32_t first_job;
    std::uint32_t last_job;
  };
  std::unordered_map<std::uint32_t, Delivered> by_source;
  for (const Feed& feed : feeds) {
    const std::uint32_t job = feed.period->job;
    sink.jobs.push_back(job);
    for (const inventory::Delivery& delivery : feed.deliveries()) {
      poll_interrupt();
      const auto [found, is_new] =
          by_source.try_emplace(estate.source_of(job, delivery.table), Delivered{job, job});
      if (is_new) sink.tables.push_back({job, delivery});
      if (found->second.last_job == job) continue;
      sink.repeats.push_back({{job, delivery}, found->second.first_job});
      found->second.last_job = job;
    }
  }
  return sink;
}

Finding finding_at(Code code, const Estate& estate, const JobDelivery& arrival) {
  const inventory::Delivery& delivery = arrival.delivery;
  return {.severity = Severity::kWarning,
          .code = code,
          .rule = delivery.rule,
          .sink_table = std::string(estate.jobs()[arrival.job].routed->sink(delivery.sink))};
}

Finding describe_sharing(const Estate& estate, const SharedSink& sink) {
  Finding finding = finding_at("shared_across_jobs", estate, sink.second);
  if (finding.rule) finding.place = checks::sink_table_place(*finding.rule);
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
  Value names = Value::array();
  for (const std::uint32_t job : sink.jobs) {
    names.items.push_back(Value::of(estate.jobs()[job].name));
  }
  finding.details.add("jobs", std::move(names));
  return finding;
}

bool name_different_hosts(const Job& a, const Job& b) {
  const auto host_of = [](const Job& job) {
    return connectors::source_server(job.routed->rules.document().source, "");
  };
  return host_of(a) && host_of(b) && host_of(a) != host_of(b);
}

Finding describe_repeat(const Estate& estate, const SharedSink& sink,
                        const SharedSink::Repeat& repeat) {
  const Job& job = estate.jobs()[repeat.again.job];
  const Job& first = estate.jobs()[repeat.first_job];
  const std::string_view table = job.routed->tables.id(repeat.again.delivery.table);
  Finding finding = finding_at("read_twice", estate, repeat.again);
  finding.table_id = table;
  finding.place = checks::source_place(connectors::kTablesKey);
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
  finding.details.add("other_job", Value::of(first.name));
  return finding;
}

}  // namespace

std::vector<SharedSink> find_shared_sinks(const Estate& estate) {
  std::vector<SharedSink> sinks;
  std::vector<Feed> audited;
  for (std::size_t name = 0; name < estate.feeds_by_name().size(); ++name) {
    poll_interrupt();
    audited.clear();
    for (const Feed& feed : estate.feeds_by_name()[name]) {
      if (estate.is_audited(*feed.period)) audited.push_back(feed);
    }
    if (audited.size() < 2) continue;
    for (const std::vector<Feed>& feeds : estate.by_system(audited)) {
      if (feeds.size() > 1) sinks.push_back(gather_shared_sink(estate, feeds));
    }
  }
  std::ranges::stable_sort(sinks, {}, [](const SharedSink& sink) {
    poll_interrupt();
    return sink.sink_table;
  });
  return sinks;
}

void check_sharing(const Estate& estate, const SharedSink& sink, const JobReport& report) {
  report(sink.second.job, describe_sharing(estate, sink));
  for (const SharedSink::Repeat& repeat : sink.repeats) {
    poll_interrupt();
    report(repeat.again.job, describe_repeat(estate, sink, repeat));
  }
}

std::vector<std::vector<std::string_view>> sinks_of_others(const Estate& estate) {
  std::vector<std::vector<std::string_view>> ids(estate.jobs().size());
  for (std::size_t name = 0; name < estate.feeds_by_name().size(); ++name) {
    const std::span<const Feed> feeds = estate.feeds_by_name()[name];
    for (const Feed& own : feeds) {
      poll_interrupt();
      const auto is_rival = [&](const Feed& other) {
        return other.period->job != own.period->job && other.period->time != Period::Time::kPast &&
               !estate.are_different_systems(*own.period, *other.period);
      };
      if (own.period->time != Period::Time::kPast && std::ranges::any_of(feeds, is_rival)) {
        ids[own.period->job].push_back(own.sink_id());
      }
    }
  }
  return ids;
}

}  // namespace route_router::estate

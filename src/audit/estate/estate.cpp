#include "audit/estate/estate.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "audit/algorithms.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "flink/connectors/sinks.h"

namespace route_router::estate {
namespace {

// Labels things from 0 so that those which are linked, also through others, have one label.
template <typename AreLinked>
std::vector<std::uint32_t> label_linked(std::size_t count, const AreLinked& are_linked) {
  std::vector<std::uint32_t> labels(count);
  std::iota(labels.begin(), labels.end(), 0);
  for (std::size_t later = 0; later < count; ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      poll_interrupt();
      const std::uint32_t lost = labels[later];
      const std::uint32_t kept = labels[earlier];
      if (lost != kept && are_linked(earlier, later)) std::ranges::replace(labels, lost, kept);
    }
  }
  return labels;
}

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

}  // namespace

Estate::Estate(std::vector<Job> jobs) : jobs_(std::move(jobs)) {
  list_periods();
  compare_addresses();
  find_servers();
  number_sources();
  index_feeds();
}

void Estate::list_periods() {
  using enum Period::Time;
  std::map<connectors::SinkAddress, std::uint32_t> numbers;
  for (std::uint32_t number = 0; number < jobs_.size(); ++number) {
    const auto add = [&](const inventory::RoutedTables* routed, Period::Time time) {
      if (routed == nullptr) return;
      const auto [found, is_new] =
          numbers.try_emplace(connectors::SinkAddress(routed->rules.document().sink),
                              static_cast<std::uint32_t>(addresses_.size()));
      if (is_new) addresses_.push_back(found->first);
      periods_.push_back({routed, number, time, found->second});
    };
    const Job& job = jobs_[number];
    for (const inventory::RoutedTables* past : job.history) add(past, kPast);
    add(job.old, kToday);
    add(job.routed, job.old != nullptr ? kPlanned : kToday);
  }
}

std::span<const Period> Estate::periods_of(std::size_t job) const {
  return {std::ranges::lower_bound(periods_, job, {}, &Period::job),
          std::ranges::upper_bound(periods_, job, {}, &Period::job)};
}

// Two front ends of one cluster differ only until a third job lists them both.
void Estate::compare_addresses() {
  const std::size_t count = addresses_.size();
  const std::vector<std::uint32_t> clusters =
      label_linked(count, [&](auto a, auto b) { return addresses_[a].meets(addresses_[b]); });
  differs_.assign(count, std::vector<bool>(count));
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      poll_interrupt();
      differs_[a][b] = differs_[b][a] =
          clusters[a] != clusters[b] && addresses_[a].plainly_differs_from(addresses_[b]);
    }
  }
}

void Estate::find_servers() {
  std::vector<std::optional<std::string>> hosts(jobs_.size());
  std::vector<std::optional<std::string>> addresses(jobs_.size());
  for (std::size_t job = 0; job < jobs_.size(); ++job) {
    if (jobs_[job].routed == nullptr) continue;
    const pipeline::RuleSet& rules = jobs_[job].routed->rules;
    hosts[job] = connectors::source_server(rules.document().source, rules.selection().database());
    if (jobs_[job].source != nullptr) addresses[job] = jobs_[job].source->address();
  }
  servers_ = label_linked(jobs_.size(), [&](auto a, auto b) {
    const Job& one = jobs_[a];
    const Job& other = jobs_[b];
    if (one.routed == nullptr || other.routed == nullptr) return false;
    if (&one.routed->tables == &other.routed->tables) return true;
    if (addresses[a] && addresses[a] == addresses[b]) return true;
    return hosts[a] && hosts[a] == hosts[b];
  });
}

void Estate::number_sources() {
  struct Server {
    TextPool ids;
    std::vector<std::uint32_t> sources;  // in step with `ids`
  };
  std::map<std::uint32_t, Server> servers;
  sources_of_job_.resize(jobs_.size());
  for (std::size_t job = 0; job < jobs_.size(); ++job) {
    if (jobs_[job].routed == nullptr) continue;
    const inventory::Inventory& tables = jobs_[job].routed->tables;
    const auto [entry, is_new] = sources_.try_emplace(&tables);
    sources_of_job_[job] = &entry->second;
    if (!is_new) continue;
    Server& server = servers[servers_[job]];
    for (const std::string_view id : tables.ids()) {
      poll_interrupt();
      const std::uint32_t number = server.ids.add(id);
      if (number == server.sources.size()) server.sources.push_back(source_count_++);
      entry->second.push_back(server.sources[number]);
    }
  }
}

void Estate::index_feeds() {
  TextPool names;
  std::vector<std::pair<std::uint32_t, Feed>> named;
  for (const Period& period : periods_) {
    for (std::uint32_t arrival = 0; arrival < period.routed->arrivals().size(); ++arrival) {
      poll_interrupt();
      const Feed feed = {&period, arrival};
      if (feed.deliveries().empty()) continue;
      named.emplace_back(names.add(connectors::downstream_key(period.sink(), feed.sink_id())),
                         feed);
    }
  }
  feeds_ = groups_of(names.size(), named);
}

std::vector<std::vector<Feed>> Estate::by_system(std::span<const Feed> feeds) const {
  std::vector<std::vector<Feed>> systems;
  std::vector<const Period*> best_known;  // of each system, the period that says most about it
  for (const Feed& feed : feeds) {
    poll_interrupt();
    const auto found = std::ranges::find_if(best_known, [&](const Period* known) {
      return !are_different_systems(*known, *feed.period);
    });
    if (found == best_known.end()) {
      systems.push_back({feed});
      best_known.push_back(feed.period);
      continue;
    }
    systems[found - best_known.begin()].push_back(feed);
    if (addresses_[feed.period->address].detail() > addresses_[(*found)->address].detail()) {
      *found = feed.period;
    }
  }
  return systems;
}

std::string Estate::quoted_names(std::span<const std::uint32_t> jobs) const {
  constexpr std::size_t kShown = 4;
  std::vector<std::string> names;
  for (const std::uint32_t job : jobs.first(std::min(jobs.size(), kShown))) {
    names.push_back(quote(jobs_[job].name));
  }
  if (jobs.size() > kShown) names.push_back(std::to_string(jobs.size() - kShown) + " more");
  if (names.size() < 2) return join(names, "");
  return join({names.begin(), names.end() - 1}, ", ") + " and " + names.back();
}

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
  std::ranges::stable_sort(sinks, kPolledLess, &SharedSink::sink_table);
  return sinks;
}

std::vector<std::vector<std::string_view>> sinks_of_others(const Estate& estate) {
  std::vector<std::vector<std::string_view>> ids(estate.jobs().size());
  for (std::size_t name = 0; name < estate.feeds_by_name().size(); ++name) {
    const std::span<const Feed> feeds = estate.feeds_by_name()[name];
    for (const Feed& own : feeds) {
      poll_interrupt();
      const auto is_other_writer = [&](const Feed& other) {
        return other.period->job != own.period->job && other.period->time != Period::Time::kPast &&
               !estate.are_different_systems(*own.period, *other.period);
      };
      if (own.period->time != Period::Time::kPast && std::ranges::any_of(feeds, is_other_writer)) {
        ids[own.period->job].push_back(own.sink_id());
      }
    }
  }
  return ids;
}

}  // namespace route_router::estate

#include "audit/estate/reconciliation.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "audit/algorithms.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "flink/connectors/sinks.h"
#include "flink/sinks/kafka.h"

namespace route_router::estate {
namespace {

using enum Period::Time;

// Of the jobs' latest periods. A job that copies the warehouse's tables to Kafka has the same ids,
// so a system of tables comes before one of topics.
const Period* best_described(const Estate& estate, const inventory::Inventory& list) {
  TextPool listed;
  for (const std::string_view id : list.ids()) {
    poll_interrupt();
    listed.add(fold_case(id));
  }
  const Period* best = nullptr;
  std::pair<bool, std::size_t> best_score;
  for (const Period& period : estate.periods()) {
    if (period.routed != estate.jobs()[period.job].routed) continue;
    std::size_t found = 0;
    for (std::size_t sink = 0; sink < period.routed->sinks().size(); ++sink) {
      poll_interrupt();
      const std::string id = fold_case(period.routed->sink(sink));
      found += listed.find(id) || listed.find(id.substr(id.rfind('.') + 1)) ? 1 : 0;
    }
    const bool has_topics =
        connectors::traits_of(period.sink()).naming == connectors::SinkTraits::Naming::kTopic;
    const std::pair score(found > 0 && !has_topics, found);
    if (best != nullptr && score <= best_score) continue;
    best = &period;
    best_score = score;
  }
  return best;
}

// One table's rows to one sink in one period.
struct Flow {
  std::string_view sink_id() const { return period->routed->sink(delivery->sink); }
  std::string_view table_id() const { return period->routed->tables.id(delivery->table); }

  std::uint32_t source;
  const Period* period;
  const inventory::Delivery* delivery;
};

using Flows = std::span<const Flow>;

const Flow* first_of(Flows flows, Period::Time time) {
  const auto found =
      std::ranges::find(flows, time, [](const Flow& flow) { return flow.period->time; });
  return found == flows.end() ? nullptr : &*found;
}

struct JobTable {
  std::uint32_t job = 0;
  std::uint32_t table = 0;
};

// For each source table, the jobs that once delivered it and do not read it today.
Groups<JobTable> find_former_readers(const Estate& estate) {
  std::vector<std::pair<std::uint32_t, JobTable>> readers;
  for (std::uint32_t job = 0; job < estate.jobs().size(); ++job) {
    const auto& history = estate.jobs()[job].history;
    if (history.empty()) continue;
    const inventory::RoutedTables* today = estate.periods_of(job)[history.size()].routed;
    for (std::uint32_t table = 0; table < today->size(); ++table) {
      poll_interrupt();
      const auto delivers = [&](const auto* past) { return !past->deliveries(table).empty(); };
      if (!delivers(today) && std::ranges::any_of(history, delivers)) {
        readers.emplace_back(estate.source_of(job, table), JobTable{job, table});
      }
    }
  }
  return groups_of(estate.source_count(), readers);
}

class Reconciler {
 public:
  Reconciler(const Estate& estate, const Listing& listing)
      : estate_(estate), listing_(listing), former_readers_(find_former_readers(estate)) {
    for (const std::string_view id : listing.tables().ids()) {
      poll_interrupt();
      listed_names_.add(connectors::downstream_name(listing.system().sink(), id));
    }
  }

  std::vector<ReconciledSink> run() {
    for (std::size_t name = 0; name < estate_.feeds_by_name().size(); ++name) {
      for (const std::vector<Feed>& feeds : estate_.by_system(estate_.feeds_by_name()[name])) {
        add_spellings(feeds);
      }
    }
    add_foreign();
    std::ranges::stable_sort(sinks_, kPolledLess, &ReconciledSink::sink_table);
    return std::move(sinks_);
  }

 private:
  // The feeds of one name in one system. Each letter case of the name is a sink of its own.
  void add_spellings(std::span<const Feed> feeds) {
    const std::map<std::string, std::vector<Flow>> by_name = flows_by_name(feeds);
    const bool has_list = std::ranges::any_of(
        feeds, [&](const Feed& feed) { return listing_.describes(*feed.period); });
    const auto is_listed = [&](const std::string& name) {
      return has_list && listed_names_.find(name).has_value();
    };
    bool is_any_in_use = false;
    bool is_listed_in_use = false;
    for (const auto& [name, flows] : by_name) {
      if (first_of(flows, kToday) == nullptr) continue;
      is_any_in_use = true;
      is_listed_in_use |= is_listed(name);
    }
    for (const auto& [name, flows] : by_name) {
      if (first_of(flows, kToday) == nullptr && first_of(flows, kPast) == nullptr) continue;
      ReconciledSink sink = describe(flows);
      const bool is_lacking = has_list && listing_.tables().lacks(sink.sink_table);
      if (has_list) claim(name, flows.front());
      if (sink.state == SinkState::kAbandoned) {
        // The list has the name, but as the sink in use spells it.
        if (is_lacking || (is_listed_in_use && !is_listed(name))) continue;
        sink.may_be_in_use = is_any_in_use && !is_listed_in_use;
      } else if (is_lacking) {
        sink.state = SinkState::kMissing;
      }
      sinks_.push_back(std::move(sink));
    }
  }

  // Each name's flows are in the order of the sources, and then of the periods.
  std::map<std::string, std::vector<Flow>> flows_by_name(std::span<const Feed> feeds) const {
    std::map<std::string, std::vector<Flow>> by_name;
    for (const auto& feed : feeds) {
      const Period& period = *feed.period;
      std::vector<Flow>* flows = nullptr;
      for (const inventory::Delivery& delivery : feed.deliveries()) {
        poll_interrupt();
        if (flows == nullptr || flows->back().delivery->sink != delivery.sink) {
          flows = &by_name[connectors::downstream_name(period.sink(),
                                                       period.routed->sink(delivery.sink))];
        }
        flows->push_back({estate_.source_of(period.job, delivery.table), &period, &delivery});
      }
    }
    for (auto& [name, flows] : by_name) std::ranges::stable_sort(flows, kPolledLess, &Flow::source);
    return by_name;
  }

  ReconciledSink describe(Flows flows) const {
    const Flow* today = first_of(flows, kToday);
    const Flow* blamed = today != nullptr ? today : first_of(flows, kPast);
    ReconciledSink sink = {blamed->sink_id(),
                           today != nullptr ? SinkState::kLive : SinkState::kAbandoned};
    for (auto first = flows.begin(), last = first; first != flows.end(); first = last) {
      poll_interrupt();
      last = std::ranges::upper_bound(first, flows.end(), first->source, {}, &Flow::source);
      const Flows of_source(first, last);
      const Flow* current = first_of(of_source, kToday);
      if (current == nullptr && first_of(of_source, kPast) != nullptr) {
        sink.frozen_sources.push_back(first->table_id());
      } else if (current != nullptr && has_gap(of_source)) {
        if (sink.gap_sources.empty()) blamed = current;
        sink.gap_sources.push_back(first->table_id());
      }
      const bool stays = current != nullptr && estate_.jobs()[current->period->job].old == nullptr;
      sink.awaits_migration |=
          !stays && (current != nullptr) != (first_of(of_source, kPlanned) != nullptr);
    }
    sink.frozen_sources = sorted_distinct(sink.frozen_sources);
    sink.gap_sources = sorted_distinct(sink.gap_sources);
    sink.jobs = jobs_among(flows, blamed->period->time);
    sink.job = blamed->period->job;
    if (estate_.is_audited(*blamed->period)) sink.rule = blamed->delivery->rule;
    return sink;
  }

  std::vector<std::string_view> jobs_among(Flows flows, Period::Time time) const {
    std::set<std::uint32_t> numbers;
    for (const Flow& flow : flows) {
      poll_interrupt();
      if (flow.period->time == time) numbers.insert(flow.period->job);
    }
    std::vector<std::string_view> jobs;
    for (const std::uint32_t job : numbers) {
      if (!estate_.jobs()[job].name.empty()) jobs.push_back(estate_.jobs()[job].name);
    }
    return jobs;
  }

  // `flows` are all those of one source to one sink. The periods of different jobs cannot be lined
  // up, and a job that has always copied the table to some other sink leaves no hole in this one.
  // So only the past of the jobs that write it here counts, and of those that have handed it over.
  bool has_gap(Flows flows) const {
    const auto came_here = [&](const Period& period) {
      return std::ranges::binary_search(flows, &period, {}, &Flow::period);
    };
    const auto past_of = [&](std::uint32_t job) {
      return estate_.periods_of(job).first(estate_.jobs()[job].history.size());
    };
    const auto went_elsewhere = [&](const JobTable& reader) {
      return std::ranges::any_of(past_of(reader.job), [&](const Period& period) {
        return !period.routed->deliveries(reader.table).empty() && !came_here(period);
      });
    };
    bool found = std::ranges::any_of(former_readers_[flows.front().source], went_elsewhere);
    for (const Flow& flow : flows) {
      if (flow.period->time != kToday) continue;
      const std::span<const Period> past = past_of(flow.period->job);
      if (!past.empty() && std::ranges::all_of(past, came_here)) return false;
      found = found || went_elsewhere({flow.period->job, flow.delivery->table});
    }
    return found;
  }

  // A server may keep a name in another letter case than it was given, and Kafka lists topics.
  void claim(const std::string& name, const Flow& flow) {
    claimed_names_.add(name);
    if (!listed_names_.find(name)) claimed_in_any_case_.add(fold_case(name));
    const std::optional<connectors::Connector>& sink = flow.period->sink();
    if (!sink || connectors::traits_of(sink).naming != connectors::SinkTraits::Naming::kTopic) {
      return;
    }
    if (const auto topic = connectors::kafka_topic(*sink, flow.sink_id()).given) {
      claimed_names_.add(connectors::downstream_name(listing_.system().sink(), *topic));
    }
  }

  void add_foreign() {
    for (const std::string_view id : listing_.tables().ids()) {
      poll_interrupt();
      const std::string name = connectors::downstream_name(listing_.system().sink(), id);
      if (claimed_names_.find(name) || claimed_in_any_case_.find(fold_case(name))) continue;
      claimed_names_.add(name);
      sinks_.push_back({id, SinkState::kForeign});
    }
  }

  const Estate& estate_;
  const Listing& listing_;
  const Groups<JobTable> former_readers_;
  TextPool listed_names_;
  // The listed names that a sink of the jobs accounts for.
  TextPool claimed_names_;
  TextPool claimed_in_any_case_;
  std::vector<ReconciledSink> sinks_;
};

}  // namespace

Listing::Listing(const Estate& estate, const inventory::Inventory* list, migration::Extent extent)
    : estate_(estate), system_(list == nullptr ? nullptr : best_described(estate, *list)) {
  if (list == nullptr || system_ == nullptr) return;
  std::vector<const inventory::RoutedTables*> routings;
  for (const Period& period : estate.periods()) {
    if (describes(period)) routings.push_back(period.routed);
  }
  tables_ = migration::ExistingTables(system_->sink(), list->ids(), extent, routings);
}

bool Listing::describes_job(std::size_t job) const {
  const std::span<const Period> periods = estate_.periods_of(job);
  return !periods.empty() && describes(periods.back());
}

std::vector<ReconciledSink> reconcile(const Estate& estate, const Listing& listing) {
  return Reconciler(estate, listing).run();
}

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

}  // namespace route_router::estate

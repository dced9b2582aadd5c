// Several jobs, and what each of them ran before, seen together.
//
// A period is one routing of a job's tables: a past one, today's, or the one that a migration
// plans. The Estate says which tables of different jobs are one source table, and which periods
// write one table downstream. It reports nothing: the checks read it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/groups.h"
#include "flink/connectors/systems.h"
#include "tables/inventory/routed_tables.h"
#include "tables/live/connection.h"
#include "tables/live/key_check.h"

namespace route_router::estate {

// All the routings of a job are over one inventory.
struct Job {
  // Whether `routed` can be trusted to say what the job reads and writes.
  bool is_routed() const { return routed != nullptr && !is_refused; }

  std::string_view name;
  const inventory::RoutedTables* routed = nullptr;  // what is audited; null without tables
  bool is_refused = false;
  const inventory::RoutedTables* old = nullptr;              // in a migration, what runs today
  std::vector<const inventory::RoutedTables*> history = {};  // oldest first
  live::Connection* source = nullptr;
};

struct Period {
  enum class Time : std::uint8_t { kPast, kToday, kPlanned };

  const std::optional<connectors::Connector>& sink() const { return routed->rules.document().sink; }

  const inventory::RoutedTables* routed;
  std::uint32_t job;
  Time time;
  std::uint32_t address;  // equal for sinks with the same type and addresses
};

// What one period sends to one name downstream.
struct Feed {
  std::span<const inventory::Delivery> deliveries() const {
    return period->routed->arrivals()[arrival];
  }
  // As its first table spells it.
  std::string_view sink_id() const { return period->routed->sink(deliveries().front().sink); }

  const Period* period = nullptr;
  std::uint32_t arrival = 0;
};

class Estate {
 public:
  explicit Estate(std::vector<Job> jobs);
  Estate(const Estate&) = delete;
  Estate& operator=(const Estate&) = delete;

  const std::vector<Job>& jobs() const { return jobs_; }
  // Job by job, oldest first.
  const std::vector<Period>& periods() const { return periods_; }
  std::span<const Period> periods_of(std::size_t job) const;
  // Whether this is the routing whose findings are reported.
  bool is_audited(const Period& period) const {
    return jobs_[period.job].is_routed() && period.routed == jobs_[period.job].routed;
  }

  // Jobs read one server if they have one inventory, connect to one address, or name the same host.
  std::uint32_t server_of(std::size_t job) const { return servers_[job]; }
  // A source table is an id on a server. They are numbered from 0.
  std::uint32_t source_of(std::size_t job, std::size_t table) const {
    return (*sources_of_job_[job])[table];
  }
  std::size_t source_count() const { return source_count_; }

  bool are_different_systems(const Period& a, const Period& b) const {
    return differs_[a.address][b.address];
  }
  // The feeds of each name downstream, in the order of the periods. Letter case does not count, and
  // the feeds of one name may go to different systems.
  const Groups<Feed>& feeds_by_name() const { return feeds_; }
  // Splits the feeds of one name into those of each system. One whose system is not known goes with
  // the first that it may be.
  std::vector<std::vector<Feed>> by_system(std::span<const Feed> feeds) const;

  // `"eu", "us" and "apac"`.
  std::string quoted_names(std::span<const std::uint32_t> jobs) const;

 private:
  void list_periods();
  void compare_addresses();
  void find_servers();
  void number_sources();
  void index_feeds();

  std::vector<Job> jobs_;
  std::vector<Period> periods_;
  std::vector<connectors::SinkAddress> addresses_;
  std::vector<std::vector<bool>> differs_;  // for two addresses
  std::vector<std::uint32_t> servers_;
  std::map<const inventory::Inventory*, std::vector<std::uint32_t>> sources_;
  std::vector<const std::vector<std::uint32_t>*> sources_of_job_;
  std::size_t source_count_ = 0;
  Groups<Feed> feeds_;
};

using live::JobDelivery;

// A table downstream that more than one job writes.
struct SharedSink {
  // A table that an earlier job delivers here too.
  struct Repeat {
    JobDelivery again;
    std::uint32_t first_job;
  };

  std::string_view sink_table;      // as the first job spells it
  std::vector<std::uint32_t> jobs;  // two at least, in order
  JobDelivery second;               // the second job's first table
  std::vector<JobDelivery> tables;  // job by job, each source table once
  std::vector<Repeat> repeats;
};

// Among the audited routings, in the order of the sinks' bytes.
std::vector<SharedSink> find_shared_sinks(const Estate& estate);

// For each job, those of its sink ids that another job may write too, today or after a migration.
std::vector<std::vector<std::string_view>> sinks_of_others(const Estate& estate);

}  // namespace route_router::estate

#include "tables/live/key_check.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/live/catalog.h"
#include "tables/live/key_plan.h"
#include "tables/merge/sink_key.h"
#include "tables/merge/transformed_tables.h"

namespace route_router::live {
namespace {

bool is_shared(std::span<const inventory::Delivery> arrivals) {
  return !arrivals.empty() && arrivals.front().table != arrivals.back().table;
}

// Mere names of the tables that share a sink, or have a transform that may change their key.
inventory::Inventory tables_to_look_up(const inventory::RoutedTables& routed) {
  const merge::TransformedTables job(routed);
  std::vector<std::string_view> ids;
  for (std::size_t sink = 0; sink < routed.arrivals().size(); ++sink) {
    poll_interrupt();
    const std::span<const inventory::Delivery> arrivals = routed.arrivals()[sink];
    if (arrivals.empty() ||
        (!is_shared(arrivals) && job.output(arrivals.front().table).rules.matching.empty()))
      continue;
    for (const auto& delivery : arrivals) {
      ids.push_back(routed.tables.id(delivery.table));
    }
  }
  return inventory::Inventory(ids);
}

// Gives the tables the server's definitions, and returns its names for them.
std::vector<TableName> look_up(Connection& connection, inventory::Inventory& tables) {
  std::vector<TableName> names(tables.size());
  inventory::InventoryBuilder builder;
  for (std::string_view id : tables.ids()) builder.add({std::string(id)});
  for_each_table(connection, [&](const TableName& name, const schema::Definition& definition) {
    if (const auto table = name.find_in(tables)) {
      names[*table] = name;
      builder.add({std::string(tables.id(*table)), definition.kind, definition.shape});
    }
  });
  tables = std::move(builder).finish();
  return names;
}

std::vector<SharedSink> plan_sinks(const inventory::RoutedTables& routed,
                                   std::span<const TableName> names) {
  const merge::TransformedTables job(routed);
  std::vector<SharedSink> sinks;
  for (std::size_t sink = 0; sink < routed.arrivals().size(); ++sink) {
    const std::span<const inventory::Delivery> arrivals = routed.arrivals()[sink];
    if (arrivals.empty() ||
        (!is_shared(arrivals) && !changes_key(job.output(arrivals.front().table))))
      continue;
    std::vector<merge::Contribution> tables = merge::contributions_of(job, arrivals);
    // A table that arrives under two spellings of the sink writes the same rows twice.
    const auto is_same = [](const auto& a, const auto& b) { return a.table_id() == b.table_id(); };
    tables.erase(std::unique(tables.begin(), tables.end(), is_same), tables.end());
    sinks.push_back(plan_comparison(
        tables, [&](const merge::Contribution& table) -> const auto& {
          return names[table.delivery.table];
        }));
  }
  std::ranges::sort(sinks, {}, [](const SharedSink& sink) -> const std::string& {
    return sink.outcome.sink_table;
  });
  return sinks;
}

// Some tables of one job, as its server defines them.
struct ServedTables {
  ServedTables(const KeyedJob& job, Connection& server, std::span<const std::string_view> ids)
      : job(job),
        tables(ids),
        names(look_up(server, tables)),
        routed(tables, job.routed->rules, job.routed->mode),
        transformed(routed) {}

  // Unset if the server's table is of a kind that is not read.
  std::optional<merge::Contribution> find(const inventory::Delivery& wanted) const {
    const std::optional<std::size_t> table = tables.find(job.routed->tables.id(wanted.table));
    if (!table) return std::nullopt;
    for (const inventory::Delivery& delivery : routed.deliveries(*table)) {
      if (delivery.rule == wanted.rule) return merge::Contribution{&transformed, delivery};
    }
    return std::nullopt;
  }

  const KeyedJob& job;
  inventory::Inventory tables;
  std::vector<TableName> names;
  inventory::RoutedTables routed;
  merge::TransformedTables transformed;
};

SharedSink plan_across(std::span<const KeyedJob> jobs,
                       const std::map<std::uint32_t, ServedTables>& served,
                       std::span<const JobDelivery> sink) {
  const KeyedJob& first = jobs[sink.front().job];
  const auto undecided = [&](std::string reason) {
    return SharedSink{{.sink_table = std::string(first.routed->sink(sink.front().delivery.sink)),
                       .reason = std::move(reason)},
                      {}};
  };
  std::vector<merge::Contribution> tables;
  std::map<const merge::TransformedTables*, const ServedTables*> owners;
  for (const auto& [number, delivery] : sink) {
    poll_interrupt();
    const KeyedJob& job = jobs[number];
    if (job.server == nullptr)
      return undecided(fmt::format("job {} has no database", quote(job.name)));
    if (job.server->dialect() != first.server->dialect()) {
      return undecided("the values of MySQL and of PostgreSQL are not compared");
    }
    const ServedTables& own = served.at(number);
    const std::optional<merge::Contribution> table = own.find(delivery);
    if (!table) {
      return undecided(quote(job.routed->tables.id(delivery.table)) + " is no table on the server");
    }
    tables.push_back(*table);
    owners[table->job] = &own;
  }
  SharedSink plan = plan_comparison(
      tables, [&](const merge::Contribution& table) -> const auto& {
        return owners[table.job]->names[table.delivery.table];
      });
  for (std::size_t i = 0; i < plan.tables.size(); ++i) {
    plan.tables[i].server = jobs[sink[i].job].server;
    plan.tables[i].job = jobs[sink[i].job].name;
  }
  return plan;
}

// As deep as there are servers, and the jobs are limited.
void in_snapshots(std::span<Connection* const> servers, const std::function<void()>& read) {
  if (servers.empty()) return read();
  servers.front()->in_snapshot([&] { in_snapshots(servers.subspan(1), read); });
}

}  // namespace

std::vector<KeyOutcome> check_keys(Connection& connection, const inventory::RoutedTables& routed,
                                   const KeyOptions& options) {
  inventory::Inventory tables = tables_to_look_up(routed);
  std::vector<KeyOutcome> outcomes;
  if (tables.size() == 0) return outcomes;
  connection.in_snapshot([&] {
    const std::vector<TableName> names = look_up(connection, tables);
    std::vector<SharedSink> sinks =
        plan_sinks(inventory::RoutedTables(tables, routed.rules, routed.mode), names);
    compare_keys(connection, sinks, options);
    for (SharedSink& sink : sinks) outcomes.push_back(std::move(sink.outcome));
  });
  return outcomes;
}

std::vector<KeyOutcome> check_keys_across(std::span<const KeyedJob> jobs,
                                          std::span<const std::vector<JobDelivery>> sinks,
                                          const KeyOptions& options) {
  std::map<std::uint32_t, std::vector<std::string_view>> ids;
  std::set<Connection*> distinct;
  for (const std::vector<JobDelivery>& sink : sinks) {
    for (const auto& [job, delivery] : sink) {
      poll_interrupt();
      if (jobs[job].server == nullptr) continue;
      ids[job].push_back(jobs[job].routed->tables.id(delivery.table));
      distinct.insert(jobs[job].server);
    }
  }
  const std::vector<Connection*> servers(distinct.begin(), distinct.end());
  std::vector<KeyOutcome> outcomes;
  in_snapshots(servers, [&] {
    std::map<std::uint32_t, ServedTables> served;
    for (const auto& [job, own] : ids) served.try_emplace(job, jobs[job], *jobs[job].server, own);
    std::vector<SharedSink> plans;
    for (const std::vector<JobDelivery>& sink : sinks) {
      plans.push_back(plan_across(jobs, served, sink));
    }
    if (!servers.empty()) compare_keys(*servers.front(), plans, options);
    for (SharedSink& plan : plans) outcomes.push_back(std::move(plan.outcome));
  });
  return outcomes;
}

}  // namespace route_router::live

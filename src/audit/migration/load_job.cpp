#include "audit/migration/load_job.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "audit/migration/spelling.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/yaml/scalar.h"
#include "flink/connectors/sources.h"
#include "flink/pipeline/yaml.h"
#include "tables/patterns/writer.h"

namespace route_router::migration {
namespace {

// The rest of a file that SnakeYAML reads is left to the pipeline's own text.
constexpr std::size_t kMostSettingsBytes = yaml::kSnakeYamlMaxChars - 500000;

// A `source-table` for every id that has as many parts as one of these tables.
std::string any_table(const inventory::RoutedTables& routing,
                      std::span<const std::uint32_t> tables) {
  std::set<std::size_t> part_counts;
  bool has_line_end = false;
  for (const std::uint32_t table : tables) {
    poll_interrupt();
    const std::string_view id = routing.emitted(table);
    part_counts.insert(std::ranges::count(id, '.') + 1);
    for (const char* end : {"\n", "\r", "\u0085", "\u2028", "\u2029"}) {
      has_line_end |= contains(id, end);
    }
  }
  std::vector<Parts> entries;
  entries.reserve(part_counts.size());
  for (const std::size_t count : part_counts) {
    entries.emplace_back(count, has_line_end ? R"([\s\S]+)" : R"(\.+)");
  }
  return write_parts(entries, version_of(routing));
}

class LoadJobWriter {
 public:
  explicit LoadJobWriter(const Plan& plan)
      : plan_(plan), routing_(plan.change().after), lister_(routing_) {}

  void add_jobs(std::span<const std::size_t> loads, std::vector<LoadJob>& jobs) const {
    LoadJob job = job_for(loads);
    if (works(job)) return jobs.push_back(std::move(job));
    if (loads.size() == 1) {
      throw Error(ErrorKind::kUnsupported,
                  fmt::format("no job was found that loads {} from just its sources",
                              quote(plan_.loads()[loads.front()].sink)),
                  "Give the source's \"tables\", or plan the migration in parts, with fewer tables "
                  "or plainer names in each.");
    }
    add_jobs(loads.first(loads.size() / 2), jobs);
    add_jobs(loads.subspan(loads.size() / 2), jobs);
  }

 private:
  LoadJob job_for(std::span<const std::size_t> loads) const {
    LoadJob job = {{loads.begin(), loads.end()}};
    std::set<std::uint32_t> distinct;
    std::vector<connectors::StandIn> targets;
    for (const std::size_t load : loads) {
      poll_interrupt();
      distinct.insert(plan_.sources_of_load(load).begin(), plan_.sources_of_load(load).end());
      targets.push_back({plan_.loads()[load].sink, plan_.target_of_load(load)});
      job.rules.emplace_back().sink_table =
          literal_sink(targets.back().other, version_of(routing_));
    }
    const std::vector<std::uint32_t> tables(distinct.begin(), distinct.end());
    job.source[std::string(connectors::kTablesKey)] = lister_.tables_value(tables);
    job.source["scan.startup.mode"] =
        version_of(routing_).source.has_snapshot_mode ? "snapshot" : "initial";
    const std::optional<connectors::Connector>& source = routing_.rules.document().source;
    if (const auto set_apart = connectors::source_traits_of(source).set_apart; set_apart && source)
      set_apart(*source, "route_load_" + plan_.tag(), job.source);
    job.sink = connectors::restate_options(plan_.change().sink(), targets);
    if (loads.size() == 1) {
      job.rules.front().source_table = any_table(routing_, tables);
    } else {
      write_patterns(tables, job);
    }
    return job;
  }

  // A rule need only tell its tables from the others that the job reads.
  void write_patterns(std::span<const std::uint32_t> tables, LoadJob& job) const {
    std::vector<std::string_view> emitted;
    emitted.reserve(tables.size());
    for (const std::uint32_t table : tables) emitted.push_back(routing_.emitted(table));
    const std::vector<std::string_view> ids = sorted_distinct(emitted);
    patterns::Writer writer(ids);
    for (std::size_t rule = 0; rule < job.loads.size(); ++rule) {
      std::set<std::uint32_t> places;
      for (const std::uint32_t table : plan_.sources_of_load(job.loads[rule])) {
        poll_interrupt();
        places.insert(std::ranges::lower_bound(ids, routing_.emitted(table)) - ids.begin());
      }
      const std::vector<std::uint32_t> own(places.begin(), places.end());
      std::vector<Parts> entries = writer.entries(own, {patterns::Reach::kGiven});
      const bool exact_case = writer.has_case_twins(own);
      for (Parts& parts : entries) {
        for (std::string& part : parts) part.insert(0, exact_case ? "(?-i)" : "");
        // Else a shorter match would leak the rest of the id.
        if (version_of(routing_).expansion == routing::Expansion::kReplaceAll) parts.back() += '$';
      }
      job.rules[rule].source_table = write_parts(entries, version_of(routing_));
    }
  }

  bool works(const LoadJob& job) const {
    if (job.rules.size() > kMaxRules || write_settings(job).size() > kMostSettingsBytes)
      return false;
    pipeline::Document document = routing_.rules.document();
    if (!document.source) document.source.emplace();
    for (const auto& [key, value] : job.source) document.source->options[key] = value;
    document.rules = job.rules;
    const pipeline::RuleSet rules(std::move(document), &version_of(routing_));
    return rules.is_readable() &&
           sends_as_planned({routing_.tables, rules, routing_.mode}, plan_, job);
  }

  const Plan& plan_;
  const inventory::RoutedTables& routing_;
  TableLister lister_;
};

}  // namespace

std::vector<LoadJob> plan_load_jobs(const Plan& plan) {
  std::vector<std::size_t> loads;
  for (std::size_t load = 0; load < plan.loads().size(); ++load) {
    if (plan.loads()[load].runs()) loads.push_back(load);
  }
  std::vector<LoadJob> jobs;
  if (!loads.empty()) LoadJobWriter(plan).add_jobs(loads, jobs);
  return jobs;
}

bool sends_as_planned(const inventory::RoutedTables& routing, const Plan& plan,
                      const LoadJob& job) {
  std::size_t planned = 0;
  for (const std::size_t load : job.loads) {
    const std::optional<std::uint32_t> target = routing.sinks().find(plan.target_of_load(load));
    for (const std::uint32_t table : plan.sources_of_load(load)) {
      poll_interrupt();
      ++planned;
      if (!target ||
          std::ranges::count(routing.deliveries(table), *target, &inventory::Delivery::sink) != 1) {
        return false;
      }
    }
  }
  for (std::size_t table = 0; table < routing.size(); ++table) {
    poll_interrupt();
    if (routing.failure(table) != nullptr && plan.change().after.failure(table) == nullptr)
      return false;
    planned -= routing.deliveries(table).size();
  }
  return planned == 0;
}

std::string write_settings(const LoadJob& job) {
  std::string text;
  for (const auto& [block, values] :
       {std::pair("source", &job.source), std::pair("sink", &job.sink.values)}) {
    if (!values->empty()) text += fmt::format("{}:\n", block);
    for (const auto& [key, value] : *values) {
      text += fmt::format("  {}: {}\n", yaml::spell(key), yaml::spell(value));
    }
  }
  pipeline::Document rules;
  rules.rules = job.rules;
  text.append(pipeline::write_route_block(rules)).pop_back();
  return text;
}

}  // namespace route_router::migration

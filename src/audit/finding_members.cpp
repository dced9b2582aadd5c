#include "audit/finding_members.h"

#include <algorithm>
#include <set>

#include "audit/checks/all.h"
#include "audit/findings/baseline.h"
#include "audit/migration/sink_changes.h"
#include "base/interrupt.h"
#include "flink/connectors/sinks.h"
#include "tables/inventory/family.h"

namespace route_router::audit {
namespace {

// Whether the id is that of another table and a suffix, as `orders_2_bak` is.
bool extends_other_table(const inventory::Inventory& tables, std::string_view id) {
  for (std::size_t end = id.rfind('.') + 1; end < id.size(); ++end) {
    if ((id[end] == '_' || id[end] == '-') && tables.find(id.substr(0, end))) return true;
  }
  return false;
}

// A further shard is no other kind of table. But each copy of a table is one.
std::vector<std::string> kinds_of(const inventory::Inventory& tables,
                                  std::span<const std::uint32_t> merged) {
  std::set<std::string> kinds;
  for (const std::uint32_t table : merged) {
    poll_interrupt();
    const std::string_view id = tables.id(table);
    std::string family = inventory::family_key(id);
    std::ranges::replace(family, '0', 'N');
    kinds.insert(std::move(family));
    if (extends_other_table(tables, id)) kinds.emplace(id);
  }
  return {kinds.begin(), kinds.end()};
}

std::vector<std::string> sinks_that_land_elsewhere(const migration::Change& change) {
  const migration::SinkChange sink_change = sink_change_of(change);
  std::vector<std::string> ids;
  for (std::size_t sink = 0; sink < change.after.sinks().size(); ++sink) {
    poll_interrupt();
    const std::string_view id = change.after.sink(sink);
    if (sink_change.of_type() || sink_change.topic_of(id)) ids.emplace_back(id);
  }
  return ids;
}

}  // namespace

FindingMembers::Index::Index(const JobResult& own) {
  const inventory::RoutedTables& routed = *own.routed;
  const pipeline::Document& document = routed.rules.document();
  for (std::size_t group = 0; group < routed.arrivals().size(); ++group) {
    poll_interrupt();
    downstream_names.add(
        connectors::downstream_key(document.sink, routed.sink(routed.arrivals()[group][0].sink)));
  }
  by_sink = {routed.sinks().size(), [&](const auto& put) {
               for (std::uint32_t table = 0; table < routed.size(); ++table) {
                 for (const auto& delivery : routed.deliveries(table)) put(delivery.sink, table);
               }
             }};
  by_rule = {document.rules.size(), [&](const auto& put) {
               for (std::uint32_t table = 0; table < routed.size(); ++table) {
                 const inventory::Failure* failure = routed.failure(table);
                 if (failure != nullptr && failure->rule) put(*failure->rule, table);
                 for (const auto& delivery : routed.deliveries(table)) {
                   if (delivery.rule) put(*delivery.rule, table);
                 }
               }
             }};
  by_transform = {document.transforms.size(), [&](const auto& put) {
                    if (own.transformed == nullptr || own.transformed->knows_nothing()) return;
                    own.transformed->for_each_output([&](const auto& output, Tables tables) {
                      for (const std::uint32_t rule : output.rules.matching) {
                        for (const std::uint32_t table : tables) put(rule, table);
                      }
                    });
                  }};
}

std::vector<std::string> FindingMembers::of(const ListedFinding& finding) {
  const Code code = finding.code;
  const std::size_t job = finding.job;
  const JobResult& own = result_.jobs[job];
  if (code == "stale_sink") return stale_sources(finding);
  if (own.routed == nullptr) return {};
  if (const Value* fault = finding.advice->details.find("fault"))
    return faulty_columns(job, *fault);
  if (code == "sink_changes" && own.migration) {
    return sinks_that_land_elsewhere(own.migration->change);
  }
  if (code == "suffix_leak" && finding.rule) {
    const Tables matched = index_of(job).by_rule[*finding.rule];
    return ids_of(job, checks::leaking_tables(*own.routed, *finding.rule, matched));
  }
  if (const auto transform = finding.advice->place.item;
      code == "shadowed_transform" && transform) {
    return ids_of(job, index_of(job).by_transform[*transform]);
  }
  if (!finding.sink_table) return {};
  const std::string_view sink = *finding.sink_table;
  if (code == "mixed_merge") return kinds_of(own.routed->tables, sent_to(job, sink));
  if (code == "sink_name") return ids_of(job, sent_to(job, sink));
  if (code == "key_collision" || code == "not_checked" || is_about_two_sinks(finding)) {
    return finding.message.starts_with("across jobs") ? landing_from_all_jobs(sink)
                                                      : landing_in(job, sink);
  }
  return {};
}

const FindingMembers::Index& FindingMembers::index_of(std::size_t job) {
  return indexes_.try_emplace(job, result_.jobs[job]).first->second;
}

FindingMembers::Names FindingMembers::ids_of(std::size_t job, Tables tables) const {
  Names ids;
  for (const std::uint32_t table : tables) {
    poll_interrupt();
    ids.emplace_back(result_.jobs[job].routed->tables.id(table));
  }
  return ids;
}

FindingMembers::Tables FindingMembers::sent_to(std::size_t job, std::string_view sink) {
  const auto number = result_.jobs[job].routed->sinks().find(sink);
  return number ? index_of(job).by_sink[*number] : Tables();
}

// Also under another sink id that is the same table downstream.
FindingMembers::Names FindingMembers::landing_in(std::size_t job, std::string_view sink) {
  const inventory::RoutedTables& routed = *result_.jobs[job].routed;
  const auto group = index_of(job).downstream_names.find(
      connectors::downstream_key(routed.rules.document().sink, sink));
  Names ids;
  if (!group) return ids;
  for (const inventory::Delivery& delivery : routed.arrivals()[*group]) {
    poll_interrupt();
    ids.emplace_back(routed.tables.id(delivery.table));
  }
  return ids;
}

FindingMembers::Names FindingMembers::landing_from_all_jobs(std::string_view sink) {
  Names names;
  for (std::size_t job = 0; job < result_.jobs.size(); ++job) {
    if (result_.jobs[job].routed == nullptr) continue;
    for (const std::string& id : landing_in(job, sink)) {
      names.push_back(result_.jobs[job].job.name + ": " + id);
    }
  }
  return names;
}

FindingMembers::Names FindingMembers::faulty_columns(std::size_t job, const Value& fault) {
  const JobResult& own = result_.jobs[job];
  const auto [known, is_new] = columns_.try_emplace(job);
  if (is_new) known->second = checks::find_faulty_columns(*own.transformed);
  for (const checks::FaultyColumns& columns : known->second) {
    if (*columns.finding.details.find("fault") == fault) return columns.members(own.routed->tables);
  }
  return {};
}

FindingMembers::Names FindingMembers::stale_sources(const ListedFinding& finding) const {
  Names names;
  if (result_.reconciliation() == nullptr) return names;
  const std::vector<estate::ReconciledSink>& sinks = *result_.reconciliation();
  const std::string_view id = finding.sink_table.value_or("");
  for (auto at = std::ranges::lower_bound(sinks, id, {}, &estate::ReconciledSink::sink_table);
       at != sinks.end() && at->sink_table == id; ++at) {
    const estate::ReconciledSink& sink = *at;
    if (sink.job != finding.job) continue;
    names.insert(names.end(), sink.frozen_sources.begin(), sink.frozen_sources.end());
    for (const std::string_view gap : sink.gap_sources) names.push_back("gap: " + std::string(gap));
  }
  return names;
}

}  // namespace route_router::audit

#include "audit/estate/unread.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "audit/checks/places.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "tables/inventory/family.h"

namespace route_router::estate {
namespace {

constexpr std::uint32_t kNoReader = UINT32_MAX;

struct Shard {
  std::string_view id;
  std::uint32_t server = 0;
  std::uint32_t reader = kNoReader;  // the first job that reads it
};

// By their numbers as sources. The id is empty for one that cannot be read or judged.
std::vector<Shard> list_shards(const Estate& estate) {
  const std::vector<Job>& jobs = estate.jobs();
  std::set<std::uint32_t> unknown_servers;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (!jobs[job].is_routed()) unknown_servers.insert(estate.server_of(job));
  }
  std::vector<Shard> shards(estate.source_count());
  std::set<const inventory::Inventory*> listed;
  for (std::uint32_t job = 0; job < jobs.size(); ++job) {
    if (unknown_servers.contains(estate.server_of(job))) continue;
    const inventory::RoutedTables& routed = *jobs[job].routed;
    const bool is_new_list = listed.insert(&routed.tables).second;
    for (std::size_t table = 0; table < routed.size(); ++table) {
      poll_interrupt();
      const bool is_read = routed.status(table) != pipeline::Status::kExcluded;
      if (!is_read && !(is_new_list && is_captured(routed.tables.kind(table)))) continue;
      Shard& shard = shards[estate.source_of(job, table)];
      shard = {routed.tables.id(table), estate.server_of(job),
               is_read ? std::min(shard.reader, job) : shard.reader};
    }
  }
  return shards;
}

Finding describe_unread(const Estate& estate, const Shard& shard, const Shard& sibling) {
  Finding finding = {.severity = Severity::kWarning,
                     .code = "not_read",
                     .table_id = std::string(shard.id),
                     .place = checks::source_place(connectors::kTablesKey)};
  const Job& job = estate.jobs()[sibling.reader];
  if (const auto& source = job.routed->rules.document().source) {
    const auto key = source->keys.find(connectors::kTablesKey);
    finding.line = key != source->keys.end() ? key->second.line : source->line;
  }
  finding.message = fmt::format("no job reads table {}, though job {} reads {}{}", quote(shard.id),
                                quote(job.name), quote(sibling.id),
                                shard.server == sibling.server ? "" : " on another server");
  finding.hint =
      "Add it to the \"tables\" of a job that reads its server, and see that \"tables.exclude\" "
      "does not match it. If it is left out on purpose, take it off the table list.";
  finding.details.add("other_table", Value::of(sibling.id));
  return finding;
}

// A server that reads none of the family, and whose tables are read under the same ids elsewhere,
// is taken for a copy.
void check_family(const Estate& estate, std::span<const Shard> family, const JobReport& report) {
  const auto is_read = [](const Shard& shard) { return shard.reader != kNoReader; };
  const auto any_read = std::ranges::find_if(family, is_read);
  if (any_read == family.end() || std::ranges::all_of(family, is_read)) return;
  std::map<std::uint32_t, const Shard*> read_on_server;
  TextPool read_ids;
  for (const Shard& shard : family) {
    poll_interrupt();
    if (!is_read(shard)) continue;
    read_on_server.try_emplace(shard.server, &shard);
    read_ids.add(shard.id);
  }
  for (const Shard& shard : family) {
    poll_interrupt();
    if (is_read(shard)) continue;
    const auto beside = read_on_server.find(shard.server);
    if (beside == read_on_server.end() && read_ids.find(shard.id)) continue;
    const Shard& sibling = beside != read_on_server.end() ? *beside->second : *any_read;
    report(sibling.reader, describe_unread(estate, shard, sibling));
  }
}

}  // namespace

void check_unread(const Estate& estate, const JobReport& report) {
  std::vector<Shard> shards = list_shards(estate);
  std::erase_if(shards, [](const Shard& shard) { return shard.id.empty(); });
  TextPool keys;
  std::vector<std::uint32_t> family_of;
  for (const Shard& shard : shards) {
    poll_interrupt();
    family_of.push_back(keys.add(inventory::family_key(shard.id)));
  }
  const Groups<Shard> families(keys.size(), [&](const auto& put) {
    for (std::size_t i = 0; i < shards.size(); ++i) put(family_of[i], shards[i]);
  });
  for (std::size_t family = 0; family < families.size(); ++family) {
    poll_interrupt();
    check_family(estate, families[family], report);
  }
}

}  // namespace route_router::estate

// The Doris sink (DorisDataSinkFactory, DorisMetadataApplier).
#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "flink/connectors/sinks.h"
#include "flink/routing/table_pattern.h"

namespace route_router::connectors::doris {
namespace {

using enum KeptKey::Content;
using enum Presence;
using enum Syntax;

constexpr Option kOptions[] = {
    {"fenodes", kText, "3.0", kRequired},
    {"username", kText, "3.0", kCredential},
    {"password"},
    {"benodes"},
    {"jdbc-url"},
    {"auto-redirect", kBoolean},
    {"charset-encoding", kText, "3.3"},
    {"sink.buffer-count", kInt},
    {"sink.buffer-size", kInt},
    {"sink.buffer-flush.interval", kDuration},
    {"sink.buffer-flush.max-bytes", kInt},
    {"sink.buffer-flush.max-rows", kInt},
    {"sink.check-interval", kInt},
    {"sink.enable-2pc", kBoolean},
    {"sink.enable-delete", kBoolean},
    {"sink.enable.batch-mode", kBoolean},
    {"sink.flush.queue-size", kInt},
    {"sink.ignore.update-before", kBoolean},
    {"sink.label-prefix"},
    {"sink.max-retries", kInt},
    {"sink.use-cache", kBoolean},
};
constexpr std::string_view kAutoPartition = "table.create.auto-partition.properties.";
constexpr OptionPrefix kPrefixes[] = {
    {"table.create.properties."}, {"sink.properties."}, {kAutoPartition, "3.4"}};
// Jobs may load one cluster through different backends, so `benodes` tells nothing of which it is.
constexpr KeptKey kKept[] = {
    {"fenodes", kServers}, {"jdbc-url", kServers}, {"benodes", kOtherAddress}};

bool is_auto_partition_key(std::string_view key) {
  return key.starts_with(kAutoPartition) &&
         (key.ends_with("partition-key") || key.ends_with("partition-unit") ||
          key.ends_with(".include") || key.ends_with(".exclude"));
}

void restate_auto_partition(const Connector& sink, std::string_view id, std::string_view other,
                            RestatedOptions& restated) {
  const std::string prefix(kAutoPartition);
  for (const char* name : {".partition-key", ".partition-unit"}) {
    if (const auto value = restated.read(sink, prefix + std::string(id) + name)) {
      restated.values[prefix + std::string(other) + name] = *value;
    }
  }
  for (const char* name : {"include", "exclude"}) {
    const std::string key = prefix + name;
    const std::string_view typed = restated.read(sink, key).value_or("");
    if (trim(typed).empty()) continue;
    try {
      // These lists are matched part by part on every version, as 3.3 matches a route's.
      const routing::TablePattern list(typed, find_version("3.3"));
      const bool has_id = list.matches(routing::TableId(id));
      if (has_id == list.matches(routing::TableId(other))) continue;
      const std::vector<std::string> any(std::ranges::count(other, '.') + 1, R"(\.+)");
      restated.values[key] = has_id ? join(any, ".") : "no.table";
    } catch (const Error&) {
      restated.unknown.push_back(key);
    }
  }
}

constexpr NameRule kName = {
    .max_chars = 64, .only = "_-", .non_ascii = true, .never_first = "0123456789_-"};

constexpr SinkTraits kTraits = {
    .factory = {.type = "doris",
                .options = kOptions,
                .prefixes = kPrefixes,
                .kept = kKept,
                .also_keeps = is_auto_partition_key},
    .product = "Doris",
    .naming = SinkTraits::Naming::kLastTwo,
    .database = kName,
    .table = {.max_chars = 64},
    .table_on_older_servers = kName,
    .statements = {.syntax = sqltext::Syntax::kMySql,
                   .rename = SinkStatementForms::Rename::kBare,
                   .exchange = "REPLACE WITH TABLE",
                   .exchange_end = " PROPERTIES('swap' = 'true')"},
    .restate_partitions = restate_auto_partition,
    .keyless_starts_with_string_since = "3.5",
    .unchecked =
        "The Doris server's version and settings were not read. They decide on hyphens, "
        "on letters outside ASCII and on the longest table name, taken to be 64.",
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::doris

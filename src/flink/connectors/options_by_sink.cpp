#include "flink/connectors/options_by_sink.h"

#include <algorithm>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/option_values.h"
#include "flink/routing/table_pattern.h"

namespace route_router::connectors {
namespace {

constexpr std::string_view kPartitionKey = "partition.key";
constexpr std::string_view kAutoPartition = "table.create.auto-partition.properties.";

// Nothing if the sink lacks the option, or if its value is not known, which is noted.
std::optional<std::string_view> known_value(const Connector& sink, std::string_view key,
                                            RestatedOptions& restated) {
  const auto given = sink.keys.find(key);
  if (given == sink.keys.end() || given->second.shape != GivenKey::Shape::kText) return {};
  if (sink.options.contains(key) && !is_unfilled(sink.option(key))) return sink.option(key);
  restated.unknown.emplace_back(key);
  return {};
}

// "db.a:day;db.b:day,region". Only Iceberg takes spaces around an entry.
void restate_partition_key(const Connector& sink, std::string_view id, std::string_view other,
                           RestatedOptions& restated) {
  for (std::string_view entry :
       split(known_value(sink, kPartitionKey, restated).value_or(""), ';')) {
    poll_interrupt();
    if (sink.type == "iceberg") entry = trim(entry);
    if (!entry.starts_with(id) || !entry.substr(id.size()).starts_with(':')) continue;
    restated.values[std::string(kPartitionKey)] =
        std::string(other).append(entry.substr(id.size()));
  }
}

void restate_auto_partition(const Connector& sink, std::string_view id, std::string_view other,
                            RestatedOptions& restated) {
  const std::string prefix(kAutoPartition);
  for (const char* name : {".partition-key", ".partition-unit"}) {
    if (const auto value = known_value(sink, prefix + std::string(id) + name, restated)) {
      restated.values[prefix + std::string(other) + name] = *value;
    }
  }
  for (const char* name : {"include", "exclude"}) {
    const std::string key = prefix + name;
    const std::string_view typed = known_value(sink, key, restated).value_or("");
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

}  // namespace

bool is_auto_partition_key(std::string_view key) {
  return key.starts_with(kAutoPartition) &&
         (key.ends_with("partition-key") || key.ends_with("partition-unit") ||
          key.ends_with(".include") || key.ends_with(".exclude"));
}

RestatedOptions restate_options(const std::optional<Connector>& sink, std::string_view id,
                                std::string_view other) {
  RestatedOptions restated;
  if (!sink || id == other) return restated;
  if (sink->type == "doris") restate_auto_partition(*sink, id, other, restated);
  if (sink->type == "paimon" || sink->type == "iceberg") {
    restate_partition_key(*sink, id, other, restated);
  }
  return restated;
}

}  // namespace route_router::connectors

// The Kafka sink (KafkaDataSinkFactory).
#include "flink/sinks/kafka.h"

#include <cstdint>
#include <memory>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/sinks.h"

namespace route_router::connectors::kafka {
namespace {

constexpr Option kOptions[] = {
    // Not declared, but KafkaDataSink cannot do without it.
    {"properties.bootstrap.servers", kText, "3.1", kRequired},
    {"topic"},
    {"value.format", kChoice, "3.1", kOptional, "debezium-json canal-json"},
    {"key.format", kChoice, "3.2", kOptional, "json csv"},
    {"partition.strategy", kChoice, "3.2", kOptional, "all-to-zero hash-by-key"},
    {"sink.delivery-guarantee", kChoice, "3.1", kOptional, "at-least-once exactly-once none"},
    {"sink.add-tableId-to-header-enabled", kBoolean},
    {"sink.custom-header"},
    {"sink.tableId-to-topic.mapping", kPatternPairs, "3.3"},
    {"debezium-json.include-schema.enabled", kBoolean, "3.4"},
};
constexpr OptionPrefix kPrefixes[] = {{"properties."},
                                      {"debezium-json", "3.4", "value.format"},
                                      {"canal-json", "3.4", "value.format"},
                                      {"json", "3.4", "key.format"},
                                      {"csv", "3.4", "key.format"}};
constexpr KeptKey kKept[] = {{"properties.bootstrap.servers", kServers}};

// TableSchemaInfo, and Flink's RowDataToJsonConverters
constexpr TypeLimit kTypeLimits[] = {
    {.root = Root::kNested, .mended_in = "3.6", .problem = "cannot be sent the type {}"},
    {.root = Root::kTimestampTz, .problem = "cannot be sent the type {}"},
};

// DebeziumJsonSerializationSchema gives Kafka Connect each default as text.
void judge_column(const ArrivingColumn& column, const SinkSetup& sink,
                  std::vector<ColumnFault>& faults) {
  if (!column.default_text || column.type.is_text() || column.type.root == Root::kTimestampLtz ||
      sink.release < "3.4" || sink.release >= "3.7" ||
      !equal_ignoring_case(sink.block.option("debezium-json.include-schema.enabled"), "true") ||
      equal_ignoring_case(sink.block.option("value.format"), "canal-json")) {
    return;
  }
  faults.push_back(
      {.cause = ColumnFault::Cause::kDefault,
       .subject = "not text",
       .problem = "cannot be sent the schema of a column that has a default and is no text",
       .mended_in = "3.7",
       .cure = "turn debezium-json.include-schema.enabled off"});
}

constexpr SinkTraits kTraits = {
    .factory = {.type = "kafka",
                .since = "3.1",
                .options = kOptions,
                .prefixes = kPrefixes,
                .kept = kKept},
    .product = "Kafka",
    .naming = SinkTraits::Naming::kTopic,
    .table = {.max_chars = 249, .only = "._-"},
    .type_limits = kTypeLimits,
    .judge_column = judge_column,
    .obeys_change_lists = true,
    .ignores_drops = true,
    .unchecked = "The topics that Kafka already has were not read, and a topic cannot be renamed.",
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::kafka

namespace route_router::connectors {

const Version& TopicMapping::reading() { return find_version("3.3"); }

TopicMapping::TopicMapping(std::string_view text) : text_(text) {
  if (compile()) {
    std::vector<const routing::TablePattern*> patterns;
    patterns.reserve(patterns_.size());
    for (const routing::TablePattern& pattern : patterns_) patterns.push_back(&pattern);
    index_.emplace(std::move(patterns));
  } else {
    entries_.clear();
    patterns_.clear();
  }
  footprint_.add(sizeof(TopicMapping));
  footprint_.add(text_);
  footprint_.add(entries_);
  footprint_.add(patterns_);
}

bool TopicMapping::compile() {
  if (contains(text_, "${")) return false;
  const Version& version = reading();
  const CompiledSizeLimit limit;
  try {
    for (std::string_view entry : split_as_java(text_, ';')) {
      poll_interrupt();
      limit.check();
      const std::vector<std::string_view> sides = split_as_java(entry, ':');
      if (sides.size() != 2) return false;
      entries_.push_back({sides[0], sides[1]});
      patterns_.emplace_back(sides[0], version);
    }
  } catch (const Error&) {
    return false;
  }
  return true;
}

const TopicMapping::Entry* TopicMapping::find(const routing::TableId& id) const {
  const std::optional<std::uint32_t> entry = index_ ? index_->first_match(id) : std::nullopt;
  return entry ? &entries_[*entry] : nullptr;
}

const TopicMapping* topic_mapping_of(const Connector& sink) {
  if (sink.topic_mapping == nullptr) {
    const std::string_view text = sink.option(kTopicMappingKey);
    const bool has_topics = traits_of(sink.type).naming == SinkTraits::Naming::kTopic;
    if (!has_topics || text.empty() || !sink.option(kTopicKey).empty()) return nullptr;
    sink.topic_mapping = std::make_shared<TopicMapping>(text);
  }
  return sink.topic_mapping.get();
}

KafkaTopic kafka_topic(const Connector& sink, std::string_view id) {
  if (const std::string_view topic = sink.option(kTopicKey); !topic.empty()) {
    return {true, std::string(topic)};
  }
  const TopicMapping* mapping = topic_mapping_of(sink);
  if (mapping == nullptr) return {};
  try {
    const TopicMapping::Entry* entry = mapping->find(routing::TableId(id));
    if (entry != nullptr) return {true, std::string(entry->topic)};
  } catch (const Error&) {
    return {false, std::nullopt};
  }
  return {mapping->is_readable(), std::nullopt};
}

}  // namespace route_router::connectors

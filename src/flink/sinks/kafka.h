// The topic that a Kafka sink's options give an id.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/meter.h"
#include "flink/connectors/connector.h"
#include "flink/routing/table_id.h"
#include "flink/routing/table_pattern.h"

namespace route_router::connectors {

// `sink.tableId-to-topic.mapping`, compiled: "tables:topic;tables:topic". The first match counts.
class TopicMapping {
 public:
  struct Entry {
    std::string_view tables;
    std::string_view topic;
  };

  explicit TopicMapping(std::string_view text);
  TopicMapping(const TopicMapping&) = delete;
  TopicMapping& operator=(const TopicMapping&) = delete;

  // How the patterns are read: part by part, in every version that has the option.
  static const Version& reading();

  // False if the text is malformed, holds a variable or is past a limit. It then has no entries.
  bool is_readable() const { return index_.has_value(); }
  std::string_view text() const { return text_; }
  // Views into text().
  const std::vector<Entry>& entries() const { return entries_; }
  // Null if no entry matches. Throws Error if a match is given up.
  const Entry* find(const routing::TableId& id) const;

 private:
  bool compile();

  std::string text_;
  std::vector<Entry> entries_;
  std::vector<routing::TablePattern> patterns_;  // in step with `entries_`
  std::optional<routing::PatternIndex> index_;
  Footprint footprint_;
};

// The mapping that decides the sink's topics, or null. The sink keeps it once it is compiled.
const TopicMapping* topic_mapping_of(const Connector& sink);

struct KafkaTopic {
  bool known = true;                 // false if the mapping cannot be read or matched
  std::optional<std::string> given;  // else the topic is the id
};

// `topic`, else the first match in the mapping.
KafkaTopic kafka_topic(const Connector& sink, std::string_view id);

}  // namespace route_router::connectors

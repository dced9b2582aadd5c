// The topic that a Kafka sink's options give an id.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "connectors/connector.h"

namespace route_router::connectors {

struct KafkaTopic {
  bool known = true;                 // false if the mapping cannot be read or matched
  std::optional<std::string> given;  // else the topic is the id
};

// `topic`, else the first match in `sink.tableId-to-topic.mapping`.
KafkaTopic kafka_topic(const Connector& sink, std::string_view id);

}  // namespace route_router::connectors

// The `source:` or `sink:` block of a pipeline.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace route_router::connectors {

inline constexpr std::string_view kTopicKey = "topic";
inline constexpr std::string_view kTopicMappingKey = "sink.tableId-to-topic.mapping";
inline constexpr std::string_view kCatalogTypeKey = "catalog.properties.type";

// A `source:` or `sink:` block, reduced to the options that bear on routing.
struct Connector {
  // Empty if absent.
  std::string_view option(std::string_view key) const {
    const auto found = options.find(key);
    return found == options.end() ? std::string_view() : found->second;
  }

  std::string type;  // in lower case; empty if absent
  std::map<std::string, std::string, std::less<>> options;
  std::optional<int> line;
};

}  // namespace route_router::connectors

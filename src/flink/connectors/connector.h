// The `source:` or `sink:` block of a pipeline.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace route_router::connectors {

inline constexpr std::string_view kTopicKey = "topic";
inline constexpr std::string_view kTopicMappingKey = "sink.tableId-to-topic.mapping";
inline constexpr std::string_view kCatalogTypeKey = "catalog.properties.type";
inline constexpr std::string_view kIncludeChangesKey = "include.schema.changes";
inline constexpr std::string_view kExcludeChangesKey = "exclude.schema.changes";

// A key that a block has, whether or not its value is kept.
struct GivenKey {
  enum class Shape : std::uint8_t { kText, kEmpty, kList, kMapping };

  Shape shape = Shape::kText;
  std::optional<int> line = {};
};
using GivenKeys = std::map<std::string, GivenKey, std::less<>>;
using OptionValues = std::map<std::string, std::string, std::less<>>;

class TopicMapping;

struct Connector {
  // Empty if absent.
  std::string_view option(std::string_view key) const {
    const auto found = options.find(key);
    return found == options.end() ? std::string_view() : found->second;
  }

  std::string type;  // in lower case; empty if absent
  // The values that kept_value() allows. One may hold an unfilled `${NAME}`. The lists of schema
  // changes are joined with commas, and are empty if written as text, which Flink CDC ignores.
  OptionValues options;
  std::optional<int> line;
  GivenKeys keys = {};                                             // all of them, `type` too
  std::string written_type = {};                                   // Flink CDC compares it exactly
  mutable std::shared_ptr<const TopicMapping> topic_mapping = {};  // see topic_mapping_of()
};

}  // namespace route_router::connectors

#include "connectors/kafka_topic.h"

#include <utility>
#include <vector>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/keys.h"
#include "base/text.h"
#include "routing/table_pattern.h"

namespace route_router::connectors {
namespace {

// The mapping's patterns are matched part by part in every version that has it.
constexpr std::string_view kMappingVersion = "3.3";

struct Mapping {
  std::string text;
  bool readable = true;
  std::vector<std::pair<routing::TablePattern, std::string>> topics;
};

// As Java's String.split.
std::vector<std::string_view> split_dropping_tail(std::string_view text, char separator) {
  return split(text.substr(0, text.find_last_not_of(separator) + 1), separator);
}

Mapping read_mapping(std::string_view text) {
  if (contains(text, "${")) return {std::string(text), false, {}};
  Mapping mapping = {std::string(text), true, {}};
  try {
    for (std::string_view entry : split_dropping_tail(text, ';')) {
      poll_interrupt();
      const std::vector<std::string_view> sides = split_dropping_tail(entry, ':');
      if (sides.size() != 2) return {std::string(text), false, {}};
      mapping.topics.emplace_back(
          routing::TablePattern(sides[0], routing::find_version(kMappingVersion)), sides[1]);
    }
  } catch (const Error&) {
    return {std::string(text), false, {}};
  }
  return mapping;
}

}  // namespace

KafkaTopic kafka_topic(const Connector& sink, std::string_view id) {
  if (const std::string_view topic = sink.option(kTopicKey); !topic.empty()) {
    return {true, std::string(topic)};
  }
  const std::string_view text = sink.option(kTopicMappingKey);
  if (text.empty()) return {};
  // An audit asks about one mapping for every sink id.
  static Mapping last;
  if (last.text != text) last = read_mapping(text);
  try {
    const routing::TableId table(id);
    for (const auto& [pattern, topic] : last.topics) {
      poll_interrupt();
      if (pattern.matches(table)) return {true, topic};
    }
  } catch (const Error&) {
    return {false, std::nullopt};
  }
  return {last.readable, std::nullopt};
}

}  // namespace route_router::connectors

// With another type of sink or another topic, rows land elsewhere though their sink ids stay.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "audit/findings/finding.h"
#include "audit/migration/change.h"
#include "flink/pipeline/document.h"

namespace route_router::migration {

struct TopicChange {
  std::string from;
  std::string to;
};

class SinkChange {
 public:
  SinkChange(const pipeline::Document& before, const pipeline::Document& after);

  // Whether both sides name a type of sink, and not the same.
  bool of_type() const { return of_type_; }
  // Whether they have one type, and addresses with nothing in common.
  bool of_address() const { return of_address_; }
  // Whether both are Kafka, with other options for topics.
  bool of_topic_options() const { return !topic_key_.empty(); }
  // Nothing if the id keeps its topic, or if a mapping cannot be read.
  std::optional<TopicChange> topic_of(std::string_view sink_id) const;

  // These are for a change of any kind.
  const connectors::Connector& before() const { return *before_; }
  const connectors::Connector& after() const { return *after_; }
  std::string_view topic_key() const { return topic_key_; }

 private:
  const connectors::Connector* before_ = nullptr;
  const connectors::Connector* after_ = nullptr;
  bool of_type_ = false;
  bool of_address_ = false;
  std::string_view topic_key_;  // the option that differs
};

inline SinkChange sink_change_of(const Change& change) {
  return {change.before.rules.document(), change.after.rules.document()};
}

}  // namespace route_router::migration

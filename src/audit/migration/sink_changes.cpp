#include "audit/migration/sink_changes.h"

#include "flink/connectors/sinks.h"
#include "flink/connectors/systems.h"
#include "flink/sinks/kafka.h"

namespace route_router::migration {
namespace {

using connectors::kTopicKey;
using connectors::kTopicMappingKey;

}  // namespace

SinkChange::SinkChange(const pipeline::Document& before, const pipeline::Document& after) {
  if (!before.sink || !after.sink || before.sink->type.empty() || after.sink->type.empty()) return;
  before_ = &*before.sink;
  after_ = &*after.sink;
  of_type_ = before_->type != after_->type;
  of_address_ = !of_type_ && connectors::SinkAddress(before.sink)
                                 .plainly_differs_from(connectors::SinkAddress(after.sink));
  if (of_type_ ||
      connectors::traits_of(after_->type).naming != connectors::SinkTraits::Naming::kTopic) {
    return;
  }
  // `topic` overrides the mapping.
  if (before_->option(kTopicKey) != after_->option(kTopicKey)) {
    topic_key_ = kTopicKey;
  } else if (after_->option(kTopicKey).empty() &&
             before_->option(kTopicMappingKey) != after_->option(kTopicMappingKey)) {
    topic_key_ = kTopicMappingKey;
  }
}

std::optional<TopicChange> SinkChange::topic_of(std::string_view sink_id) const {
  if (!of_topic_options()) return std::nullopt;
  const connectors::KafkaTopic from = connectors::kafka_topic(*before_, sink_id);
  const connectors::KafkaTopic to = connectors::kafka_topic(*after_, sink_id);
  TopicChange change = {from.given.value_or(std::string(sink_id)),
                        to.given.value_or(std::string(sink_id))};
  if (!from.known || !to.known || change.from == change.to) return std::nullopt;
  return change;
}

}  // namespace route_router::migration

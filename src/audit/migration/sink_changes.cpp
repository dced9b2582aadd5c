#include "audit/migration/sink_changes.h"

#include <utility>

#include "audit/checks/places.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/kafka_topic.h"
#include "flink/connectors/sink_traits.h"

namespace route_router::migration {
namespace {

using connectors::kTopicKey;
using connectors::kTopicMappingKey;

Finding sink_changes(std::string_view key, std::string message, std::string hint) {
  return {.severity = Severity::kWarning,
          .code = "sink_changes",
          .message = std::move(message),
          .hint = std::move(hint),
          .details = about_key(key),
          .place = checks::sink_place(key)};
}

bool has_unreadable_mapping(const connectors::Connector& sink) {
  const connectors::TopicMapping* mapping = connectors::topic_mapping_of(sink);
  return mapping != nullptr && !mapping->is_readable();
}

}  // namespace

SinkChange::SinkChange(const pipeline::Document& before, const pipeline::Document& after) {
  if (!before.sink || !after.sink || before.sink->type.empty() || after.sink->type.empty()) return;
  before_ = &*before.sink;
  after_ = &*after.sink;
  of_type_ = before_->type != after_->type;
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

void SinkChange::check(const Change* change, const Report& report) const {
  if (of_topic_options()) check_topics(change, report);
  if (!of_type_) return;
  Finding finding =
      sink_changes("type",
                   fmt::format("the sink changes from {} to {}, so every table lands elsewhere, "
                               "without its earlier rows",
                               quote(before_->type), quote(after_->type)),
                   "Load every sink again, as the runbook says, and start the job without state.");
  finding.line = after_->line;
  finding.details.add("old_type", Value::of(before_->type))
      .add("new_type", Value::of(after_->type));
  if (change != nullptr) finding.details.add("sinks", Value::of(change->after.sinks().size()));
  report(finding);
}

void SinkChange::check_topics(const Change* change, const Report& report) const {
  Finding finding = sink_changes(
      topic_key_, quote(topic_key_) + " changes, so rows may go to other topics",
      "A topic does not get the earlier rows by itself. Snapshot the tables into it, and move its "
      "consumers.");
  finding.line = after_->line;
  if (change == nullptr || has_unreadable_mapping(*before_) || has_unreadable_mapping(*after_)) {
    report(finding);
    return;
  }
  std::size_t sinks = 0;
  for (std::size_t sink = 0; sink < change->after.sinks().size(); ++sink) {
    poll_interrupt();
    const std::string_view id = change->after.sink(sink);
    // An entry of the mapping for a sink that is new moves nothing.
    if (topic_key_ == kTopicMappingKey && !change->before.sinks().find(id)) continue;
    const std::optional<TopicChange> topics = topic_of(id);
    if (!topics || ++sinks > 1) continue;
    finding.sink_table = id;
    finding.message = fmt::format("sink {} moves from topic {} to {}", quote(id),
                                  quote(topics->from), quote(topics->to));
    finding.details.add("old_topic", Value::of(topics->from))
        .add("new_topic", Value::of(topics->to));
  }
  if (sinks == 0) return;
  if (sinks > 1) {
    finding.sink_table.reset();
    finding.message += ", and the topic changes for " + amount(sinks - 1, "more sink");
  }
  finding.details.add("sinks", Value::of(sinks));
  report(finding);
}

}  // namespace route_router::migration

// A migration that changes the type of the sink, its address or its topics.
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "audit/checks/all.h"
#include "audit/checks/places.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/sinks/kafka.h"

namespace route_router::checks {
namespace {

using connectors::kTopicMappingKey;

Finding sink_changes(std::string_view key, std::string message, std::string hint) {
  return {.severity = Severity::kWarning,
          .code = "sink_changes",
          .message = std::move(message),
          .hint = std::move(hint),
          .details = about_key(key),
          .place = sink_place(key)};
}

bool has_unreadable_mapping(const connectors::Connector& sink) {
  const connectors::TopicMapping* mapping = connectors::topic_mapping_of(sink);
  return mapping != nullptr && !mapping->is_readable();
}

void check_topics(const migration::SinkChange& sinks, const migration::Change* change,
                  const Report& report) {
  Finding finding = sink_changes(
      sinks.topic_key(), quote(sinks.topic_key()) + " changes, so rows may go to other topics",
      "A topic does not get the earlier rows by itself. Snapshot the tables into it, and move its "
      "consumers.");
  finding.line = sinks.after().line;
  if (change == nullptr || has_unreadable_mapping(sinks.before()) ||
      has_unreadable_mapping(sinks.after())) {
    report(finding);
    return;
  }
  std::size_t moved = 0;
  for (std::size_t sink = 0; sink < change->after.sinks().size(); ++sink) {
    poll_interrupt();
    const std::string_view id = change->after.sink(sink);
    // An entry of the mapping for a sink that is new moves nothing.
    if (sinks.topic_key() == kTopicMappingKey && !change->before.sinks().find(id)) continue;
    const std::optional<migration::TopicChange> topics = sinks.topic_of(id);
    if (!topics || ++moved > 1) continue;
    finding.sink_table = id;
    finding.message = fmt::format("sink {} moves from topic {} to {}", quote(id),
                                  quote(topics->from), quote(topics->to));
    finding.details.add("old_topic", Value::of(topics->from))
        .add("new_topic", Value::of(topics->to));
  }
  if (moved == 0) return;
  if (moved > 1) {
    finding.sink_table.reset();
    finding.message += ", and the topic changes for " + amount(moved - 1, "more sink");
  }
  finding.details.add("sinks", Value::of(moved));
  report(finding);
}

}  // namespace

void check_sink_changes(const migration::SinkChange& sinks, const migration::Change* change,
                        const Report& report) {
  if (sinks.of_topic_options()) check_topics(sinks, change, report);
  if (sinks.of_address()) {
    Finding finding =
        sink_changes("type", "the sink has another address, where the earlier rows may not be",
                     "If it is another system, start the job without state, so that it loads every "
                     "table there.");
    finding.line = sinks.after().line;
    report(finding);
  }
  if (!sinks.of_type()) return;
  Finding finding =
      sink_changes("type",
                   fmt::format("the sink changes from {} to {}, so every table lands elsewhere, "
                               "without its earlier rows",
                               quote(sinks.before().type), quote(sinks.after().type)),
                   "Load every sink again, as the runbook says, and start the job without state.");
  finding.line = sinks.after().line;
  finding.details.add("old_type", Value::of(sinks.before().type))
      .add("new_type", Value::of(sinks.after().type));
  if (change != nullptr) finding.details.add("sinks", Value::of(change->after.sinks().size()));
  report(finding);
}

}  // namespace route_router::checks

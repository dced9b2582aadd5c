// A migration that changes tables' columns, keys or rows, the sink's type, address or topics, or
// its source.

#include "audit/checks/support.h"
#include "audit/migration/source_changes.h"
#include "flink/sinks/kafka.h"

namespace route_router::checks {
namespace {

using connectors::kTopicMappingKey;

Value transform_numbers(const merge::Output& output) {
  Value numbers = Value::array();
  for (const std::uint32_t rule : output.rules.for_rows) numbers.items.push_back(rule_number(rule));
  return numbers;
}

Finding sink_changes(const migration::SinkChange& sinks, std::string_view key, std::string message,
                     std::string hint) {
  return {.severity = Severity::kWarning,
          .code = "sink_changes",
          .line = sinks.after().line,
          .message = std::move(message),
          .hint = std::move(hint),
          .details = about_key(key),
          .place = sink_place(key)};
}

bool has_unreadable_mapping(const Connector& sink) {
  const connectors::TopicMapping* mapping = connectors::topic_mapping_of(sink);
  return mapping != nullptr && !mapping->is_readable();
}

void check_topics(const migration::SinkChange& sinks, const migration::Change* change,
                  const Report& report) {
  Finding finding = sink_changes(
      sinks, sinks.topic_key(),
      quote(sinks.topic_key()) + " changes, so rows may go to other topics",
      "A topic does not get the earlier rows by itself. Snapshot the tables into it, and move its "
      "consumers.");
  if (change == nullptr || has_unreadable_mapping(sinks.before()) ||
      has_unreadable_mapping(sinks.after())) {
    return report(finding);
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
    finding.with("old_topic", topics->from).with("new_topic", topics->to);
  }
  if (moved == 0) return;
  if (moved > 1) {
    finding.sink_table.reset();
    finding.message += ", and the topic changes for " + amount(moved - 1, "more sink");
  }
  report(finding.with("sinks", moved));
}

}  // namespace

void check_transform_changes(const migration::TransformChanges& changes,
                             const TransformedTables& before, const TransformedTables& after,
                             const Report& report) {
  for (const migration::TransformChange& change : changes.all()) {
    const merge::Output& old_output = before.output(change.tables.front());
    const merge::Output& output = after.output(change.tables.front());
    Finding finding{
        .severity = Severity::kWarning,
        .code = "transform_changes",
        .message =
            " is transformed otherwise, with a change to its " + join(change.aspects, " and "),
        .hint =
            "The rows that its sink already holds stay as they are, and so does the sink's key. "
            "Load the sink again, as the plan says, or keep the transform as it was."};
    if (change.is_repartitioned == true && change.aspects.size() == 1) {
      finding.message = " is partitioned otherwise, by the options of the sink";
      finding.hint =
          "A table keeps the partitions that it was created with. Load the sink again, as the plan "
          "says, or keep the options as they were.";
      finding.place = sink_place("type");
    } else if (change.aspects == std::vector<std::string>{"types"}) {
      finding.message = " gets other types for its columns, by the options of the source";
      finding.hint =
          "A table keeps the types that it was created with. Load the sink again, as the plan "
          "says, or keep the options as they were.";
      finding.place = source_place("type");
    } else if (change.part) {
      finding.message += fmt::format(", as {} reads {} otherwise than {}", after.version().name,
                                     *change.part, before.version().name);
      finding.with("part", *change.part);
    }
    finding.with("changes", change.aspects)
        .with("old_transforms", transform_numbers(old_output))
        .with("new_transforms", transform_numbers(output))
        .with("old_key", old_output.key)
        .with("new_key", output.key);
    if (!output.rules.matching.empty() && finding.place.block.empty()) {
      finding =
          about_transform(std::move(finding), after.transforms, output.rules.matching.front(), "");
    }
    report_each(after.routed, change.tables, "table", finding, report);
  }
}

void check_sink_changes(const migration::SinkChange& sinks, const migration::Change* change,
                        const Report& report) {
  if (sinks.of_topic_options()) check_topics(sinks, change, report);
  if (sinks.of_address()) {
    report(sink_changes(
        sinks, "type", "the sink has another address, where the earlier rows may not be",
        "If it is another system, start the job without state, so that it loads every "
        "table there."));
  }
  if (!sinks.of_type()) return;
  Finding finding =
      sink_changes(sinks, "type",
                   fmt::format("the sink changes from {} to {}, so every table lands elsewhere, "
                               "without its earlier rows",
                               quote(sinks.before().type), quote(sinks.after().type)),
                   "Load every sink again, as the runbook says, and start the job without state.");
  finding.with("old_type", sinks.before().type).with("new_type", sinks.after().type);
  if (change != nullptr) finding.with("sinks", change->after.sinks().size());
  report(finding);
}

void check_source_changes(const RuleSet& before, const RuleSet& after, const Report& report) {
  const std::optional<migration::SourceChange> change =
      migration::find_source_change(before, after);
  if (!change) return;
  report({.severity = Severity::kWarning,
          .code = "source_changes",
          .message = fmt::format("{}, so the job {} go on from where it stops", change->what,
                                 change->loses_position ? "cannot" : "perhaps cannot"),
          .hint = fmt::format(
              "{} start the new job without state and with a snapshot. The sinks keep "
              "their rows, and an old slot holds WAL until you drop it.",
              change->loses_position ? "Keep it as it was, or" : "If it is another server,"),
          .details = about_key(change->key),
          .place = source_place(change->key)});
}

}  // namespace route_router::checks

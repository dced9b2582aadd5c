#include "flink/connectors/schema_events.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "flink/connectors/sinks.h"

namespace route_router::connectors {
namespace {

constexpr std::string_view kSendsEventsKey = "schema-change.enabled";

// An event at which a sink's MetadataApplier throws.
struct RefusedEvent {
  std::string_view sink;
  SchemaEvent event;
  Release until = kNever;
  bool is_tolerable = false;           // it throws what `try_evolve` passes over
  std::string_view unless_false = {};  // an option
};

constexpr RefusedEvent kRefusedEvents[] = {
    {"doris", SchemaEvent::kAlterColumnType, "3.2"},
    {"starrocks", SchemaEvent::kAlterColumnType, "3.6", true},
    {"starrocks", SchemaEvent::kRenameColumn, "3.6", true},
    {"paimon", SchemaEvent::kTruncateTable, "3.6", false,
     "table.properties.deletion-vectors.enabled"},
    {"iceberg", SchemaEvent::kTruncateTable, kNever, true},
    {"iceberg", SchemaEvent::kDropTable, kNever, true},
    {"hudi", SchemaEvent::kTruncateTable},
    {"hudi", SchemaEvent::kDropTable},
    {"fluss", SchemaEvent::kAddColumn, "3.6"},
    {"fluss", SchemaEvent::kAlterColumnType},
    {"fluss", SchemaEvent::kDropColumn},
    {"fluss", SchemaEvent::kRenameColumn},
    {"fluss", SchemaEvent::kTruncateTable},
};

bool is_about_table(SchemaEvent event) { return event >= SchemaEvent::kTruncateTable; }

EventFate skipped(std::string reason, std::string hint = {}) {
  return {EventFate::Kind::kSkipped, std::move(reason), std::move(hint)};
}

EventFate forbidden() {
  return {EventFate::Kind::kStopsJob, "schema.change.behavior is exception",
          "Set another behavior before the statement runs, or plan to start the job afresh."};
}

bool names_event(std::string_view list, std::string_view change) {
  const std::vector<std::string_view> words = split(change, '.');
  return std::ranges::any_of(split(list, ','), [&](std::string_view tag) {
    return tag == change || tag == words[0] || tag == words[1] || tag == "all";
  });
}

}  // namespace

std::string_view name_of(SchemaEvent event) {
  constexpr std::string_view kNames[] = {"add.column",    "alter.column.type", "drop.column",
                                         "rename.column", "truncate.table",    "drop.table"};
  return kNames[static_cast<int>(event)];
}

// MySQL's CustomAlterTableParserListener, and PostgresPipelineRecordEmitter.
EventFate SchemaEvents::at_source(SchemaEvent event, bool by_change) const {
  const std::string_view sends = source_ ? source_->option(kSendsEventsKey) : "";
  const std::string turn_on =
      fmt::format("Set the source's {} to true before the statement runs.", kSendsEventsKey);
  if (dialect_ == schema::Dialect::kPostgres) {
    if (is_about_table(event)) return skipped("the PostgreSQL source sends no event for it");
    if (version_.release < "3.6")
      return skipped("before 3.6 the PostgreSQL source sends no event for it");
    if (equal_ignoring_case(sends, "true")) return {};
    return skipped("by default the PostgreSQL source sends no event for it", turn_on);
  }
  if (equal_ignoring_case(sends, "false")) {
    return skipped(fmt::format("the source's {} is false", kSendsEventsKey),
                   is_about_table(event) ? "" : turn_on);
  }
  if (is_about_table(event) && version_.release < "3.3")
    return skipped("before 3.3 the source sends no event for it");
  if (event == SchemaEvent::kAlterColumnType && !by_change && version_.release < "3.2") {
    return skipped("before 3.2 the source sends no event for MODIFY", "Write it as CHANGE.");
  }
  return {};
}

EventFate SchemaEvents::on_arrival() const {
  return behavior_ == "exception" && !version_.merge.exception_covers_merges ? forbidden()
                                                                             : EventFate();
}

// SchemaDerivator.normalizeSchemaChangeEvents, and then SchemaCoordinator.applySchemaChange.
EventFate SchemaEvents::at_sink(SchemaEvent event) const {
  if (behavior_ == "ignore") return skipped("schema.change.behavior is ignore");
  if (EventFate fate = by_lists(event); fate.kind != EventFate::Kind::kApplied) return fate;
  return behavior_ == "exception" ? forbidden() : by_applier(event);
}

// An applier that does not keep the lists takes every event.
bool SchemaEvents::obeys_lists() const {
  return version_.parser.reads_change_lists &&
         !sink_is({"oceanbase", "maxcompute", "hudi", "elasticsearch"});
}

// YamlPipelineDefinitionParser.toSinkDef
EventFate SchemaEvents::by_lists(SchemaEvent event) const {
  if (!obeys_lists()) return {};
  const std::string_view name = name_of(event);
  if (behavior_ == "lenient" && is_about_table(event) &&
      !(sink_ && sink_->keys.contains(kExcludeChangesKey))) {
    return skipped(fmt::format("schema.change.behavior lenient leaves {} out", name));
  }
  if (!sink_) return {};
  if (names_event(sink_->option(kExcludeChangesKey), name)) {
    return skipped(fmt::format("{} has {}", kExcludeChangesKey, name));
  }
  const std::string_view included = sink_->option(kIncludeChangesKey);
  if (included.empty() || names_event(included, name)) return {};
  return skipped(fmt::format("{} lacks {}", kIncludeChangesKey, name));
}

EventFate SchemaEvents::by_applier(SchemaEvent event) const {
  if (!sink_) return {};
  const std::string_view product = traits_of(sink_).product;
  if (is_about_table(event) && sink_is({"kafka", "elasticsearch"})) {
    return skipped(fmt::format("the {} sink does nothing for {}", product, name_of(event)));
  }
  for (const RefusedEvent& refused : kRefusedEvents) {
    if (refused.sink != sink_->type || refused.event != event || version_.release >= refused.until)
      continue;
    if (sink_->keys.contains(refused.unless_false) && sink_->option(refused.unless_false) != "true")
      break;
    std::string reason =
        fmt::format("on {} the {} sink cannot apply {}", version_.name, product, name_of(event));
    if (refused.is_tolerable && behavior_ == "try_evolve") return skipped(std::move(reason));
    return {EventFate::Kind::kStopsJob, std::move(reason),
            refused.until == kNever
                ? "Make the change in the sink by hand, and start the job afresh."
                : fmt::format("Run {} or later first.", refused.until.name)};
  }
  return {};
}

bool SchemaEvents::sink_is(std::initializer_list<std::string_view> types) const {
  return sink_ && std::ranges::count(types, sink_->type) > 0;
}

// DorisEventSerializer, and StarRocks's EventRecordSerializationSchema.
bool SchemaEvents::sink_counts_fields() const { return sink_is({"doris", "starrocks"}); }

// MySqlPipelineRecordEmitter
bool SchemaEvents::learns_tables_late() const {
  if (!source_ || version_.release < "3.4") return false;
  const std::string mode = ascii_lower(source_->option("scan.startup.mode"));
  return !mode.empty() && mode != "initial" && mode != "snapshot";
}

}  // namespace route_router::connectors

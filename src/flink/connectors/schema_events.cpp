#include "flink/connectors/schema_events.h"

#include "base/text.h"
#include "flink/connectors/sinks.h"

namespace route_router::connectors {
namespace {

constexpr std::string_view kSendsEventsKey = "schema-change.enabled";

bool is_about_table(SchemaEvent event) { return event >= SchemaEvent::kTruncateTable; }

EventFate skipped(std::string reason, std::string hint = {}) {
  return {EventFate::Kind::kSkipped, std::move(reason), std::move(hint)};
}

EventFate forbidden() {
  return {EventFate::Kind::kStopsJob, "schema.change.behavior is exception",
          "Set another behavior before the statement runs, or plan to start the job afresh."};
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

// An applier that does not keep the lists takes every event. An unknown one is taken to keep them.
bool SchemaEvents::obeys_lists() const {
  const SinkTraits& traits = traits_of(sink_);
  return version_.parser.reads_change_lists &&
         (traits.obeys_change_lists || traits.product.empty());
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
  if (lists_change(sink_->option(kExcludeChangesKey), name)) {
    return skipped(fmt::format("{} has {}", kExcludeChangesKey, name));
  }
  const std::string_view included = sink_->option(kIncludeChangesKey);
  if (included.empty() || lists_change(included, name)) return {};
  return skipped(fmt::format("{} lacks {}", kIncludeChangesKey, name));
}

EventFate SchemaEvents::by_applier(SchemaEvent event) const {
  if (!sink_) return {};
  const std::string_view product = traits_of(sink_).product;
  if (is_about_table(event) && traits_of(sink_).ignores_drops) {
    return skipped(fmt::format("the {} sink does nothing for {}", product, name_of(event)));
  }
  for (const RefusedChange& refused : traits_of(sink_).refused_changes) {
    if (refused.change != name_of(event) || version_.release >= refused.until) continue;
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

bool SchemaEvents::sink_counts_fields() const { return traits_of(sink_).counts_fields; }

// MySqlPipelineRecordEmitter
bool SchemaEvents::learns_tables_late() const {
  if (!source_ || version_.release < "3.4") return false;
  const std::string mode = ascii_lower(source_->option("scan.startup.mode"));
  return !mode.empty() && mode != "initial" && mode != "snapshot";
}

}  // namespace route_router::connectors

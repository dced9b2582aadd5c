// The `values` source and sink, for trying a pipeline out. One factory makes both
// (ValuesDataFactory), so each takes the other's options.
#include "flink/connectors/sinks.h"
#include "flink/connectors/sources.h"

namespace route_router::connectors::values {
namespace {

constexpr Option kOptions[] = {
    {"event-set.id"},
    {"failure.injection.index", kInt},
    {"materialized.in.memory", kBoolean},
    {"print.enabled", kBoolean},
    {"sink.api", kText, "3.1"},
    {"error.on.schema.change", kBoolean, "3.2"},
    {"batch-mode.enabled", kBoolean, "3.4"},
};
constexpr ConnectorOptions kFactory = {.type = "values", .options = kOptions};

constexpr SourceTraits kSource = {.factory = kFactory};
constexpr SinkTraits kSink = {
    .factory = kFactory,
    .needs_no_options = true,
    .unchecked =
        "The values sink stores nothing, so it has no naming rules, and no rename is offered."};

const Registration kSourceRegistration(kSource);
const Registration kSinkRegistration(kSink);

}  // namespace
}  // namespace route_router::connectors::values

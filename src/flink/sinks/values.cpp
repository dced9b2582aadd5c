// The `values` source and sink, for trying a pipeline out. One factory makes both
// (ValuesDataFactory), so each takes the other's options.
#include "flink/connectors/sinks.h"
#include "flink/connectors/sources.h"

namespace route_router::connectors::values {
namespace {

constexpr Option kOptions[] = {
    {"event-set.id"},
    {"failure.injection.index", Syntax::kInt},
    {"materialized.in.memory", Syntax::kBoolean},
    {"print.enabled", Syntax::kBoolean},
    {"sink.api", Syntax::kText, "3.1"},
    {"error.on.schema.change", Syntax::kBoolean, "3.2"},
    {"batch-mode.enabled", Syntax::kBoolean, "3.4"},
};
constexpr ConnectorOptions kFactory = {.type = "values", .options = kOptions};

constexpr SourceTraits kSource = {.factory = kFactory};
constexpr SinkTraits kSink = {.factory = kFactory};

const Registration kSourceRegistration(kSource);
const Registration kSinkRegistration(kSink);

}  // namespace
}  // namespace route_router::connectors::values

// The Hudi sink (HudiDataSinkFactory).
#include "flink/connectors/sinks.h"

namespace route_router::connectors::hudi {
namespace {

constexpr Option kOptions[] = {
    {"path", kText, "3.6", kRequired},
    {"hoodie.table.type"},
    {"index.type", kChoice, "3.6", kOptional, "BUCKET"},
};
constexpr OptionPrefix kPrefixes[] = {{"table.properties."}, {"catalog.properties."}};
constexpr KeptKey kKept[] = {{"path", kDirectory}};

constexpr RefusedChange kRefusedChanges[] = {
    {"truncate.table"},
    {"drop.table"},
};

constexpr SinkTraits kTraits = {
    .factory =
        {.type = "hudi", .since = "3.6", .options = kOptions, .prefixes = kPrefixes, .kept = kKept},
    .product = "Hudi",
    .naming = SinkTraits::Naming::kLastTwo,
    .needs_key = true,
    .refused_changes = kRefusedChanges,
    .unchecked =
        "Hudi's naming rules were not checked. No rename is offered, because Flink CDC "
        "finds a Hudi table by its path, which a rename is not known to change.",
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::hudi

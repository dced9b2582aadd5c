// The Elasticsearch sink (ElasticsearchDataSinkFactory).
#include "flink/connectors/sinks.h"

namespace route_router::connectors::elasticsearch {
namespace {

constexpr Option kOptions[] = {
    {"hosts", kText, "3.2", kRequired},
    // It has a default, but the factory also checks that the key is there.
    {"version", kChoice, "3.2", kRequired, "7 6 8"},
    {"username"},
    {"password"},
    {"batch.size.max", kInt},
    {"batch.size.max.bytes", kLong},
    {"buffer.time.max.ms", kLong},
    {"buffered.requests.max", kInt},
    {"inflight.requests.max", kInt},
    {"record.size.max.bytes", kLong},
    {"sharding.suffix.key", kTablePairs, "3.4"},
    {"sharding.suffix.separator", kIndexSeparator, "3.4"},
};
constexpr KeptKey kKept[] = {{"hosts", kServers}};

constexpr SinkTraits kTraits = {
    .factory = {.type = "elasticsearch",
                .other_names = "es elastic",
                .since = "3.2",
                .options = kOptions,
                .kept = kKept},
    .product = "Elasticsearch",
    .table =
        {.max_bytes = 255, .never = "\\/*?\"<>|,#: ", .never_first = "_-+", .lower_case = true},
    .needs_key = true,  // a document's id would be empty
    .ignores_drops = true,
    .unchecked =
        "Sharding suffixes of Elasticsearch indices were not considered, and an index "
        "cannot be renamed.",
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::elasticsearch

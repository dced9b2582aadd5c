// The MaxCompute sink (MaxComputeDataSinkFactory).
#include "flink/connectors/sinks.h"

namespace route_router::connectors::maxcompute {
namespace {

constexpr Option kOptions[] = {
    {"access-id", kText, "3.3", kCredential},
    {"access-key", kText, "3.3", kCredential},
    {"endpoint", kText, "3.3", kRequired},
    {"project", kText, "3.3", kRequired},
    {"tunnel.endpoint"},
    {"quota.name"},
    {"sts-token"},
    {"buckets-num", kInt},
    {"commit.thread-num", kInt},
    {"flush.concurrent-num", kInt},
    {"compress.algorithm", kChoice, "3.3", kOptional, "zlib raw lz4 snappy"},
    {"total.buffer-size", kMemorySize},
    {"bucket.buffer-size", kMemorySize},
};
constexpr KeptKey kKept[] = {{"endpoint", kServers}, {"project", kTenant}};

constexpr SinkTraits kTraits = {
    .factory = {.type = "maxcompute",
                .since = "3.3",
                .options = kOptions,
                .kept = kKept,
                .validates_since = std::nullopt,
                .hashes_rows_itself = true},
    .product = "MaxCompute",
    .naming = SinkTraits::Naming::kNamespaceAndTable,
    .table = {.max_bytes = 128, .only = "_", .never_first = "0123456789_"},
    .unchecked =
        "The MaxCompute project is taken to have schemas; without them, all tables of one "
        "name collide. Renaming is not confirmed, so no rename is offered.",
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::maxcompute

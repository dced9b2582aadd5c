// The StarRocks sink (StarRocksDataSinkFactory, StarRocksUtils).
#include "flink/connectors/sinks.h"

namespace route_router::connectors::starrocks {
namespace {

using enum KeptKey::Content;
using enum Presence;
using enum Syntax;

constexpr Option kOptions[] = {
    {"jdbc-url", kText, "3.0", kRequired},
    {"load-url", kText, "3.0", kRequired},
    {"username", kText, "3.0", kCredential},
    {"password", kText, "3.0", kCredential},
    {"sink.at-least-once.use-transaction-stream-load", kBoolean},
    {"sink.buffer-flush.interval-ms", kLong},
    {"sink.buffer-flush.max-bytes", kLong},
    {"sink.connect.timeout-ms", kInt},
    {"sink.io.thread-count", kInt},
    {"sink.label-prefix"},
    {"sink.metric.histogram-window-size", kInt},
    {"sink.scan-frequency.ms", kLong},
    {"sink.socket.timeout-ms", kInt, "3.4"},
    {"sink.wait-for-continue.timeout-ms", kInt},
    {"table.create.num-buckets", kInt},
    {"table.schema-change.timeout", kDuration},
    {"unicode-char.max-bytes", kInt, "3.7"},
};
constexpr OptionPrefix kPrefixes[] = {{"table.create.properties."}, {"sink.properties."}};
constexpr KeptKey kKept[] = {{"jdbc-url", kServers}, {"load-url", kServers}};

constexpr SinkTraits kTraits = {
    .factory = {.type = "starrocks", .options = kOptions, .prefixes = kPrefixes, .kept = kKept},
    .product = "StarRocks",
    .naming = SinkTraits::Naming::kLastTwo,
    .database = {.max_chars = 256,
                 .only = "_-~!@#$%^&<>=+",
                 .never_first = "0123456789-~!@#$%^&<>=+",
                 .no_second_underscore = true},
    .table = {.max_chars = 1024},
    .statements = {.syntax = sqltext::Syntax::kMySql,
                   .rename = SinkStatementForms::Rename::kBare,
                   .exchange = "SWAP WITH"},
    .needs_key = true,
    .unchecked =
        "The StarRocks server's version was not read; an older one may accept fewer names.",
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::starrocks

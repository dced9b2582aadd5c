// The OceanBase sink (OceanBaseDataSinkFactory).
#include "flink/connectors/sinks.h"

namespace route_router::connectors::oceanbase {
namespace {

// The factory hands all options to OceanBase's own library, which reads their values.
constexpr Option kOptions[] = {
    {"url", kText, "3.3", kRequired},
    {"username", kText, "3.3", kCredential},
    {"password", kText, "3.3", kCredential},
    {"driver-class-name"},
    {"druid-properties"},
    {"memstore-check.enabled"},
    {"memstore-check.threshold"},
    {"memstore-check.interval"},
    {"partition.enabled"},
    {"sync-write"},
    {"buffer-flush.interval"},
    {"buffer-flush.buffer-size"},
    {"max-retries"},
};
constexpr KeptKey kKept[] = {{"url", kServers}};

// OceanBaseUtils
constexpr TypeLimit kTypeLimits[] = {{.root = Root::kNested}};

constexpr SinkTraits kTraits = {
    .factory = {.type = "oceanbase",
                .since = "3.3",
                .options = kOptions,
                .kept = kKept,
                .validates_since = std::nullopt},
    .product = "OceanBase",
    .naming = SinkTraits::Naming::kLastTwo,
    .database = {.max_bytes = 128},
    .table = {.max_chars = 64},
    .statements = {.syntax = sqltext::Syntax::kMySql,
                   .rename = SinkStatementForms::Rename::kRenameTable},
    .needs_key = true,
    .type_limits = kTypeLimits,
    .refuses_nullable_key = true,
    .unchecked =
        "OceanBase is taken to run in MySQL mode, and only the length of names was "
        "checked.",
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::oceanbase

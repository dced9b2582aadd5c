// The Fluss sink (FlussDataSinkFactory).
#include "flink/connectors/sinks.h"

namespace route_router::connectors::fluss {
namespace {

constexpr Option kOptions[] = {
    {"bootstrap.servers", kText, "3.5", kRequired},
    {"bucket.key", kBucketKeys},
    {"bucket.num", kBucketCounts},
};
constexpr OptionPrefix kPrefixes[] = {{"properties.client."}, {"properties.table."}};
constexpr KeptKey kKept[] = {{"bootstrap.servers", kServers}};

constexpr NameRule kName = {.max_chars = 200, .only = "_-", .never_prefix = "__"};

// FlussConversions
constexpr TypeLimit kTypeLimits[] = {{.root = Root::kTimestampTz},
                                     {.root = Root::kNested, .mended_in = "3.6"}};

constexpr RefusedChange kRefusedChanges[] = {
    {.change = "add.column", .until = "3.6"},
    {"alter.column.type"},
    {"drop.column"},
    {"rename.column"},
    {"truncate.table"},
};

constexpr SinkTraits kTraits = {
    .factory = {.type = "fluss",
                .since = "3.5",
                .options = kOptions,
                .prefixes = kPrefixes,
                .kept = kKept,
                .hashes_rows_itself = true},
    .product = "Fluss",
    .naming = SinkTraits::Naming::kLastTwo,
    .database = kName,
    .table = kName,
    .keyless_loss = "adds a row for each update, and stops at the first delete",
    .type_limits = kTypeLimits,
    .obeys_change_lists = true,
    .refused_changes = kRefusedChanges,
    .unchecked = "Whether Fluss can rename a table is not confirmed, so no rename is offered.",
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::fluss

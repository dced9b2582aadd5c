// The Oracle source (OracleDataSourceFactory).
#include "flink/connectors/sources.h"
#include "flink/sources/database.h"

namespace route_router::connectors::oracle {
namespace {

constexpr Option kOptions[] = {
    {"database", kText, "3.6", kRequired},
    {"jdbc.url"},
    {"server-time-zone"},  // the factory passes it on as text
    {"scan.startup.mode", kChoice, "3.6", kOptional, "initial snapshot latest-offset"},
    {"metadata.list", kChoiceList, "3.6", kOptional, "op_ts table_name schema_name database_name"},
};
constexpr KeptKey kKept[] = {{"hostname", kOtherAddress}, {"jdbc.url", kServers}, {"database"}};

constexpr SourceTraits kTraits = {
    .factory = {.type = "oracle",
                .other_names = "oracle-cdc",
                .since = "3.6",
                .options = kOptions,
                .shared_options = kDatabaseOptions,
                .prefixes = kDatabasePrefixes,
                .kept = kKept},
    .default_port = "1521",
    .ids = SourceTraits::Ids::kSchemaTable,
    .has_exclude = false,
    .keeps_ids_since = kNever,
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::oracle

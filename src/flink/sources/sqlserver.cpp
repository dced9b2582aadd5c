// The SQL Server source (SqlServerDataSourceFactory).
#include "flink/connectors/sources.h"
#include "flink/sources/database.h"

namespace route_router::connectors::sqlserver {
namespace {

constexpr Option kOptions[] = {
    {"tables.exclude"},
    {"schema-change.enabled", kBoolean},
    {"scan.startup.mode", kChoice, "3.7", kOptional, "initial snapshot latest-offset timestamp"},
    {"scan.startup.timestamp-millis", kLong},
    {"scan.incremental.snapshot.chunk.key-column"},
    {"scan.incremental.snapshot.unbounded-chunk-first.enabled", kBoolean},
    {"scan.newly-added-table.enabled", kBoolean},
    {"metadata.list", kChoiceList, "3.7", kOptional, "op_ts table_name schema_name database_name"},
};
constexpr OptionPair kPairs[] = {
    {"scan.startup.mode", "timestamp", kNeeds, "scan.startup.timestamp-millis"}};
constexpr KeptKey kKept[] = {{"hostname", kOtherAddress}};

constexpr SourceTraits kTraits = {
    .factory = {.type = "sqlserver",
                .other_names = "mssql sqlserver-cdc",
                .since = "3.7",
                .options = kOptions,
                .shared_options = kDatabaseOptions,
                .prefixes = kDatabasePrefixes,
                .pairs = kPairs,
                .kept = kKept},
    .default_port = "1433",
    .ids = SourceTraits::Ids::kDatabaseSchemaTable,
    .names_one_database = true,
    .restart_advice = kRestartAtTimestamp,
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::sqlserver

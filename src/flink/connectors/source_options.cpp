// The options of each source, from its *DataSourceFactory at each release.
#include "flink/connectors/options.h"

namespace route_router::connectors {
namespace {

using enum OptionPair::Kind;
using enum Presence;
using enum Release;
using enum Syntax;

constexpr Option kDatabaseSource[] = {
    {"hostname", kText, k3_0_0, kRequired},
    {"port", kInt},
    {"username", kText, k3_0_0, kCredential},
    {"password", kText, k3_0_0, kCredential},
    {"tables", kText, k3_0_0, kRequired},
    {"server-time-zone", kZoneId},
    {"connect.timeout", kDuration},
    {"connect.max-retries", kIntFromOne},
    {"connection.pool.size", kIntFromTwo},
    {"scan.snapshot.fetch.size", kIntFromTwo},
    {"scan.incremental.snapshot.chunk.size", kIntFromTwo},
    {"scan.incremental.snapshot.backfill.skip", kBoolean, k3_5_0},
    {"scan.incremental.close-idle-reader.enabled", kBoolean},
    {"chunk-meta.group.size", kIntFromTwo},
    {"chunk-key.even-distribution.factor.lower-bound", kFraction},
    {"chunk-key.even-distribution.factor.upper-bound", kDoubleFromOne},
    // Fallback names, which the validation overlooks until 3.6.
    {"split-key.even-distribution.factor.lower-bound", kFraction},
    {"split-key.even-distribution.factor.lower-bound", kFraction, k3_2_0, kRefused},
    {"split-key.even-distribution.factor.lower-bound", kFraction, k3_6_0},
    {"split-key.even-distribution.factor.upper-bound", kDoubleFromOne},
    {"split-key.even-distribution.factor.upper-bound", kDoubleFromOne, k3_2_0, kRefused},
    {"split-key.even-distribution.factor.upper-bound", kDoubleFromOne, k3_6_0},
};
constexpr OptionPrefix kDatabasePrefixes[] = {{"jdbc.properties."}, {"debezium."}};

constexpr Option kMySqlSource[] = {
    {"tables.exclude", kText, k3_1_0},
    {"server-id", kServerIds},
    {"heartbeat.interval", kDuration},
    {"schema-change.enabled", kBoolean},
    {"scan.startup.mode", kChoice, k3_0_0, kOptional,
     "initial earliest-offset latest-offset specific-offset timestamp"},
    {"scan.startup.mode", kChoice, k3_1_0, kOptional,
     "initial snapshot earliest-offset latest-offset specific-offset timestamp"},
    {"scan.startup.specific-offset.file"},
    {"scan.startup.specific-offset.pos", kLong},
    {"scan.startup.specific-offset.gtid-set"},
    {"scan.startup.specific-offset.skip-events", kLong},
    {"scan.startup.specific-offset.skip-rows", kLong},
    {"scan.startup.timestamp-millis", kLong},
    {"scan.incremental.snapshot.chunk.key-column", kPatternPairs, k3_2_0},
    {"scan.newly-added-table.enabled", kBoolean, k3_2_0},
    {"scan.binlog.newly-added-table.enabled", kText, k3_3_0},  // Selection judges it
    {"metadata.list", kChoiceList, k3_3_0, kOptional, "op_ts table_name database_name row_kind"},
    {"include-comments.enabled", kBoolean, k3_3_0},
    {"use.legacy.json.format", kBoolean, k3_3_0},
    {"treat-tinyint1-as-boolean.enabled", kBoolean, k3_3_0},
    // 3.3 documents and reads this one, but does not declare it.
    {"scan.parse.online.schema.changes.enabled", kBoolean, k3_4_0},
    {"scan.incremental.snapshot.unbounded-chunk-first.enabled", kBoolean, k3_4_0},
};
constexpr OptionPair kMySqlPairs[] = {
    {"scan.binlog.newly-added-table.enabled", "true", kExcludes, "scan.newly-added-table.enabled"},
    {"scan.startup.mode", "timestamp", kNeeds, "scan.startup.timestamp-millis"},
    {"scan.startup.mode", "specific-offset", kNeeds,
     "scan.startup.specific-offset.file scan.startup.specific-offset.gtid-set"},
    {"scan.startup.mode", "specific-offset", kNeeds,
     "scan.startup.specific-offset.pos scan.startup.specific-offset.gtid-set"},
};

// The factory reads scan.incremental.snapshot.chunk.key-column, but does not declare it.
constexpr Option kPostgresSource[] = {
    {"slot.name", kText, k3_5_0, kRequired},
    {"tables.exclude"},
    {"decoding.plugin.name"},
    {"heartbeat.interval", kDuration},
    {"scan.startup.mode", kChoice, k3_5_0, kOptional,
     "initial snapshot latest-offset committed-offset"},
    {"scan.lsn-commit.checkpoints-num-delay", kInt},
    {"scan.incremental.snapshot.unbounded-chunk-first.enabled", kBoolean},
    {"metadata.list", kChoiceList, k3_5_0, kOptional,
     "op_ts table_name schema_name database_name row_kind"},
    {"table-id.include-database", kText, k3_6_0},  // Selection judges it
    {"schema-change.enabled", kBoolean, k3_6_0},
};

constexpr Option kOracleSource[] = {
    {"database", kText, k3_6_0, kRequired},
    {"jdbc.url"},
    {"server-time-zone"},  // the factory passes it on as text
    {"scan.startup.mode", kChoice, k3_6_0, kOptional, "initial snapshot latest-offset"},
    {"metadata.list", kChoiceList, k3_6_0, kOptional, "op_ts table_name schema_name database_name"},
};

constexpr Option kSqlServerSource[] = {
    {"tables.exclude"},
    {"schema-change.enabled", kBoolean},
    {"scan.startup.mode", kChoice, k3_7_0, kOptional, "initial snapshot latest-offset timestamp"},
    {"scan.startup.timestamp-millis", kLong},
    {"scan.incremental.snapshot.chunk.key-column"},
    {"scan.incremental.snapshot.unbounded-chunk-first.enabled", kBoolean},
    {"scan.newly-added-table.enabled", kBoolean},
    {"metadata.list", kChoiceList, k3_7_0, kOptional, "op_ts table_name schema_name database_name"},
};
constexpr OptionPair kSqlServerPairs[] = {
    {"scan.startup.mode", "timestamp", kNeeds, "scan.startup.timestamp-millis"}};

constexpr ConnectorOptions kKnownSources[] = {
    {.type = "mysql",
     .options = kMySqlSource,
     .shared_options = kDatabaseSource,
     .prefixes = kDatabasePrefixes,
     .pairs = kMySqlPairs,
     .is_batch_only_as_snapshot = true},
    {"postgres", k3_5_0, kPostgresSource, kDatabaseSource, kDatabasePrefixes},
    {"oracle", k3_6_0, kOracleSource, kDatabaseSource, kDatabasePrefixes},
    {"sqlserver", k3_7_0, kSqlServerSource, kDatabaseSource, kDatabasePrefixes, kSqlServerPairs},
    {"values", k3_0_0, kValuesOptions},
};

}  // namespace

std::span<const ConnectorOptions> known_sources() { return kKnownSources; }

}  // namespace route_router::connectors

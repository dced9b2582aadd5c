// The options of each source, from its *DataSourceFactory at each release.
#include "flink/connectors/options.h"

namespace route_router::connectors {
namespace {

using enum OptionPair::Kind;
using enum Presence;
using enum Syntax;

constexpr Option kDatabaseSource[] = {
    {"hostname", kText, "3.0", kRequired},
    {"port", kInt},
    {"username", kText, "3.0", kCredential},
    {"password", kText, "3.0", kCredential},
    {"tables", kText, "3.0", kRequired},
    {"server-time-zone", kZoneId},
    {"connect.timeout", kDuration},
    {"connect.max-retries", kIntFromOne},
    {"connection.pool.size", kIntFromTwo},
    {"scan.snapshot.fetch.size", kIntFromTwo},
    {"scan.incremental.snapshot.chunk.size", kIntFromTwo},
    {"scan.incremental.snapshot.backfill.skip", kBoolean, "3.5"},
    {"scan.incremental.close-idle-reader.enabled", kBoolean},
    {"chunk-meta.group.size", kIntFromTwo},
    {"chunk-key.even-distribution.factor.lower-bound", kFraction},
    {"chunk-key.even-distribution.factor.upper-bound", kDoubleFromOne},
    // Fallback names, which the validation overlooks until 3.6.
    {"split-key.even-distribution.factor.lower-bound", kFraction},
    {"split-key.even-distribution.factor.lower-bound", kFraction, "3.2", kRefused},
    {"split-key.even-distribution.factor.lower-bound", kFraction, "3.6"},
    {"split-key.even-distribution.factor.upper-bound", kDoubleFromOne},
    {"split-key.even-distribution.factor.upper-bound", kDoubleFromOne, "3.2", kRefused},
    {"split-key.even-distribution.factor.upper-bound", kDoubleFromOne, "3.6"},
};
constexpr OptionPrefix kDatabasePrefixes[] = {{"jdbc.properties."}, {"debezium."}};

constexpr Option kMySqlSource[] = {
    {"tables.exclude", kText, "3.1"},
    {"server-id", kServerIds},
    {"heartbeat.interval", kDuration},
    {"schema-change.enabled", kBoolean},
    {"scan.startup.mode", kChoice, "3.0", kOptional,
     "initial earliest-offset latest-offset specific-offset timestamp"},
    {"scan.startup.mode", kChoice, "3.1", kOptional,
     "initial snapshot earliest-offset latest-offset specific-offset timestamp"},
    {"scan.startup.specific-offset.file"},
    {"scan.startup.specific-offset.pos", kLong},
    {"scan.startup.specific-offset.gtid-set"},
    {"scan.startup.specific-offset.skip-events", kLong},
    {"scan.startup.specific-offset.skip-rows", kLong},
    {"scan.startup.timestamp-millis", kLong},
    {"scan.incremental.snapshot.chunk.key-column", kPatternPairs, "3.2"},
    {"scan.newly-added-table.enabled", kBoolean, "3.2"},
    {"scan.binlog.newly-added-table.enabled", kText, "3.3"},  // Selection judges it
    {"metadata.list", kChoiceList, "3.3", kOptional, "op_ts table_name database_name row_kind"},
    {"include-comments.enabled", kBoolean, "3.3"},
    {"use.legacy.json.format", kBoolean, "3.3"},
    {"treat-tinyint1-as-boolean.enabled", kBoolean, "3.3"},
    // 3.3 documents and reads this one, but does not declare it.
    {"scan.parse.online.schema.changes.enabled", kBoolean, "3.4"},
    {"scan.incremental.snapshot.unbounded-chunk-first.enabled", kBoolean, "3.4"},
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
    {"slot.name", kText, "3.5", kRequired},
    {"tables.exclude"},
    {"decoding.plugin.name"},
    {"heartbeat.interval", kDuration},
    {"scan.startup.mode", kChoice, "3.5", kOptional,
     "initial snapshot latest-offset committed-offset"},
    {"scan.lsn-commit.checkpoints-num-delay", kInt},
    {"scan.incremental.snapshot.unbounded-chunk-first.enabled", kBoolean},
    {"metadata.list", kChoiceList, "3.5", kOptional,
     "op_ts table_name schema_name database_name row_kind"},
    {"table-id.include-database", kText, "3.6"},  // Selection judges it
    {"schema-change.enabled", kBoolean, "3.6"},
};

constexpr Option kOracleSource[] = {
    {"database", kText, "3.6", kRequired},
    {"jdbc.url"},
    {"server-time-zone"},  // the factory passes it on as text
    {"scan.startup.mode", kChoice, "3.6", kOptional, "initial snapshot latest-offset"},
    {"metadata.list", kChoiceList, "3.6", kOptional, "op_ts table_name schema_name database_name"},
};

constexpr Option kSqlServerSource[] = {
    {"tables.exclude"},
    {"schema-change.enabled", kBoolean},
    {"scan.startup.mode", kChoice, "3.7", kOptional, "initial snapshot latest-offset timestamp"},
    {"scan.startup.timestamp-millis", kLong},
    {"scan.incremental.snapshot.chunk.key-column"},
    {"scan.incremental.snapshot.unbounded-chunk-first.enabled", kBoolean},
    {"scan.newly-added-table.enabled", kBoolean},
    {"metadata.list", kChoiceList, "3.7", kOptional, "op_ts table_name schema_name database_name"},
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
    {"postgres", "3.5", kPostgresSource, kDatabaseSource, kDatabasePrefixes},
    {"oracle", "3.6", kOracleSource, kDatabaseSource, kDatabasePrefixes},
    {"sqlserver", "3.7", kSqlServerSource, kDatabaseSource, kDatabasePrefixes, kSqlServerPairs},
    {"values", "3.0", kValuesOptions},
};

}  // namespace

std::span<const ConnectorOptions> known_sources() { return kKnownSources; }

}  // namespace route_router::connectors

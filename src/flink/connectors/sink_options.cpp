// The options of each sink, from its *DataSinkFactory at each release.
#include "flink/connectors/options.h"

namespace route_router::connectors {
namespace {

using enum Presence;
using enum Syntax;

constexpr Option kDorisSink[] = {
    {"fenodes", kText, "3.0", kRequired},
    {"username", kText, "3.0", kCredential},
    {"password"},
    {"benodes"},
    {"jdbc-url"},
    {"auto-redirect", kBoolean},
    {"charset-encoding", kText, "3.3"},
    {"sink.buffer-count", kInt},
    {"sink.buffer-size", kInt},
    {"sink.buffer-flush.interval", kDuration},
    {"sink.buffer-flush.max-bytes", kInt},
    {"sink.buffer-flush.max-rows", kInt},
    {"sink.check-interval", kInt},
    {"sink.enable-2pc", kBoolean},
    {"sink.enable-delete", kBoolean},
    {"sink.enable.batch-mode", kBoolean},
    {"sink.flush.queue-size", kInt},
    {"sink.ignore.update-before", kBoolean},
    {"sink.label-prefix"},
    {"sink.max-retries", kInt},
    {"sink.use-cache", kBoolean},
};
constexpr OptionPrefix kDorisPrefixes[] = {{"table.create.properties."},
                                           {"sink.properties."},
                                           {"table.create.auto-partition.properties.", "3.4"}};

constexpr Option kStarRocksSink[] = {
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
constexpr OptionPrefix kStarRocksPrefixes[] = {{"table.create.properties."}, {"sink.properties."}};

constexpr Option kKafkaSink[] = {
    // Not declared, but KafkaDataSink cannot do without it.
    {"properties.bootstrap.servers", kText, "3.1", kRequired},
    {"topic"},
    {"value.format", kChoice, "3.1", kOptional, "debezium-json canal-json"},
    {"key.format", kChoice, "3.2", kOptional, "json csv"},
    {"partition.strategy", kChoice, "3.2", kOptional, "all-to-zero hash-by-key"},
    {"sink.delivery-guarantee", kChoice, "3.1", kOptional, "at-least-once exactly-once none"},
    {"sink.add-tableId-to-header-enabled", kBoolean},
    {"sink.custom-header"},
    {"sink.tableId-to-topic.mapping", kPatternPairs, "3.3"},
    {"debezium-json.include-schema.enabled", kBoolean, "3.4"},
};
constexpr OptionPrefix kKafkaPrefixes[] = {{"properties."},
                                           {"debezium-json", "3.4", "value.format"},
                                           {"canal-json", "3.4", "value.format"},
                                           {"json", "3.4", "key.format"},
                                           {"csv", "3.4", "key.format"}};

constexpr Option kPaimonSink[] = {
    {"catalog.properties.metastore"},
    {"catalog.properties.metastore", kText, "3.2", kRequired},
    {"catalog.properties.uri"},
    {"catalog.properties.warehouse"},
    {"commit.user"},
    {"commit.user-prefix", kText, "3.6"},
    {"partition.key", kTablePairs},
};
constexpr OptionPrefix kLakePrefixes[] = {{"table.properties."}, {"catalog.properties."}};

constexpr Option kElasticsearchSink[] = {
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

constexpr Option kMaxComputeSink[] = {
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

// The factory hands all options to OceanBase's own library, which reads their values.
constexpr Option kOceanBaseSink[] = {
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

constexpr Option kIcebergSink[] = {
    {"catalog.properties.type"},
    {"catalog.properties.warehouse"},
    {"catalog.properties.glue.skip-archive", kBoolean, "3.6"},
    {"catalog.properties.glue.skip-name-validation", kBoolean, "3.6"},
    {"partition.key"},
    {"partition.key", kTablePairs, "3.6"},
    {"sink.compaction.enabled", kBoolean},
    {"sink.compaction.commit.interval", kInt},
    {"sink.compaction.commit.parallelism", kInt, "3.6"},
    {"job.id.prefix", kText, "3.6"},
};
constexpr OptionPrefix kIcebergPrefixes[] = {
    {"table.properties."}, {"catalog.properties."}, {"hadoop.conf.", "3.7"}};

constexpr Option kFlussSink[] = {
    {"bootstrap.servers", kText, "3.5", kRequired},
    {"bucket.key", kBucketKeys},
    {"bucket.num", kBucketCounts},
};
constexpr OptionPrefix kFlussPrefixes[] = {{"properties.client."}, {"properties.table."}};

constexpr Option kHudiSink[] = {
    {"path", kText, "3.6", kRequired},
    {"hoodie.table.type"},
    {"index.type", kChoice, "3.6", kOptional, "BUCKET"},
};

constexpr ConnectorOptions kKnownSinks[] = {
    {.type = "doris", .options = kDorisSink, .prefixes = kDorisPrefixes},
    {.type = "starrocks", .options = kStarRocksSink, .prefixes = kStarRocksPrefixes},
    {.type = "kafka", .since = "3.1", .options = kKafkaSink, .prefixes = kKafkaPrefixes},
    {.type = "paimon",
     .since = "3.1",
     .options = kPaimonSink,
     .prefixes = kLakePrefixes,
     .hashes_rows_itself = true},
    {.type = "elasticsearch", .since = "3.2", .options = kElasticsearchSink},
    {.type = "maxcompute",
     .since = "3.3",
     .options = kMaxComputeSink,
     .validates_since = std::nullopt,
     .hashes_rows_itself = true},
    {.type = "oceanbase",
     .since = "3.3",
     .options = kOceanBaseSink,
     .validates_since = std::nullopt},
    {.type = "iceberg", .since = "3.4", .options = kIcebergSink, .prefixes = kIcebergPrefixes},
    {.type = "fluss",
     .since = "3.5",
     .options = kFlussSink,
     .prefixes = kFlussPrefixes,
     .hashes_rows_itself = true},
    {.type = "hudi", .since = "3.6", .options = kHudiSink, .prefixes = kLakePrefixes},
    {.type = "values", .options = kValuesOptions},
};

}  // namespace

std::span<const ConnectorOptions> known_sinks() { return kKnownSinks; }

}  // namespace route_router::connectors

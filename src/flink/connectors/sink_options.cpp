// The options of each sink, from its *DataSinkFactory at each release.
#include "flink/connectors/options.h"

namespace route_router::connectors {
namespace {

using enum Presence;
using enum Release;
using enum Syntax;

constexpr Option kDorisSink[] = {
    {"fenodes", kText, k3_0_0, kRequired},
    {"username", kText, k3_0_0, kCredential},
    {"password"},
    {"benodes"},
    {"jdbc-url"},
    {"auto-redirect", kBoolean},
    {"charset-encoding", kText, k3_3_0},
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
                                           {"table.create.auto-partition.properties.", k3_4_0}};

constexpr Option kStarRocksSink[] = {
    {"jdbc-url", kText, k3_0_0, kRequired},
    {"load-url", kText, k3_0_0, kRequired},
    {"username", kText, k3_0_0, kCredential},
    {"password", kText, k3_0_0, kCredential},
    {"sink.at-least-once.use-transaction-stream-load", kBoolean},
    {"sink.buffer-flush.interval-ms", kLong},
    {"sink.buffer-flush.max-bytes", kLong},
    {"sink.connect.timeout-ms", kInt},
    {"sink.io.thread-count", kInt},
    {"sink.label-prefix"},
    {"sink.metric.histogram-window-size", kInt},
    {"sink.scan-frequency.ms", kLong},
    {"sink.socket.timeout-ms", kInt, k3_4_0},
    {"sink.wait-for-continue.timeout-ms", kInt},
    {"table.create.num-buckets", kInt},
    {"table.schema-change.timeout", kDuration},
    {"unicode-char.max-bytes", kInt, k3_7_0},
};
constexpr OptionPrefix kStarRocksPrefixes[] = {{"table.create.properties."}, {"sink.properties."}};

constexpr Option kKafkaSink[] = {
    // Not declared, but KafkaDataSink cannot do without it.
    {"properties.bootstrap.servers", kText, k3_1_0, kRequired},
    {"topic"},
    {"value.format", kChoice, k3_1_0, kOptional, "debezium-json canal-json"},
    {"key.format", kChoice, k3_2_0, kOptional, "json csv"},
    {"partition.strategy", kChoice, k3_2_0, kOptional, "all-to-zero hash-by-key"},
    {"sink.delivery-guarantee", kChoice, k3_1_0, kOptional, "at-least-once exactly-once none"},
    {"sink.add-tableId-to-header-enabled", kBoolean},
    {"sink.custom-header"},
    {"sink.tableId-to-topic.mapping", kPatternPairs, k3_3_0},
    {"debezium-json.include-schema.enabled", kBoolean, k3_4_0},
};
constexpr OptionPrefix kKafkaPrefixes[] = {{"properties."},
                                           {"debezium-json", k3_4_0, "value.format"},
                                           {"canal-json", k3_4_0, "value.format"},
                                           {"json", k3_4_0, "key.format"},
                                           {"csv", k3_4_0, "key.format"}};

constexpr Option kPaimonSink[] = {
    {"catalog.properties.metastore"},
    {"catalog.properties.metastore", kText, k3_2_0, kRequired},
    {"catalog.properties.uri"},
    {"catalog.properties.warehouse"},
    {"commit.user"},
    {"commit.user-prefix", kText, k3_6_0},
    {"partition.key", kTablePairs},
};
constexpr OptionPrefix kLakePrefixes[] = {{"table.properties."}, {"catalog.properties."}};

constexpr Option kElasticsearchSink[] = {
    {"hosts", kText, k3_2_0, kRequired},
    // It has a default, but the factory also checks that the key is there.
    {"version", kChoice, k3_2_0, kRequired, "7 6 8"},
    {"username"},
    {"password"},
    {"batch.size.max", kInt},
    {"batch.size.max.bytes", kLong},
    {"buffer.time.max.ms", kLong},
    {"buffered.requests.max", kInt},
    {"inflight.requests.max", kInt},
    {"record.size.max.bytes", kLong},
    {"sharding.suffix.key", kTablePairs, k3_4_0},
    {"sharding.suffix.separator", kIndexSeparator, k3_4_0},
};

constexpr Option kMaxComputeSink[] = {
    {"access-id", kText, k3_3_0, kCredential},
    {"access-key", kText, k3_3_0, kCredential},
    {"endpoint", kText, k3_3_0, kRequired},
    {"project", kText, k3_3_0, kRequired},
    {"tunnel.endpoint"},
    {"quota.name"},
    {"sts-token"},
    {"buckets-num", kInt},
    {"commit.thread-num", kInt},
    {"flush.concurrent-num", kInt},
    {"compress.algorithm", kChoice, k3_3_0, kOptional, "zlib raw lz4 snappy"},
    {"total.buffer-size", kMemorySize},
    {"bucket.buffer-size", kMemorySize},
};

// The factory hands all options to OceanBase's own library, which reads their values.
constexpr Option kOceanBaseSink[] = {
    {"url", kText, k3_3_0, kRequired},
    {"username", kText, k3_3_0, kCredential},
    {"password", kText, k3_3_0, kCredential},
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
    {"catalog.properties.glue.skip-archive", kBoolean, k3_6_0},
    {"catalog.properties.glue.skip-name-validation", kBoolean, k3_6_0},
    {"partition.key"},
    {"partition.key", kTablePairs, k3_6_0},
    {"sink.compaction.enabled", kBoolean},
    {"sink.compaction.commit.interval", kInt},
    {"sink.compaction.commit.parallelism", kInt, k3_6_0},
    {"job.id.prefix", kText, k3_6_0},
};
constexpr OptionPrefix kIcebergPrefixes[] = {
    {"table.properties."}, {"catalog.properties."}, {"hadoop.conf.", k3_7_0}};

constexpr Option kFlussSink[] = {
    {"bootstrap.servers", kText, k3_5_0, kRequired},
    {"bucket.key", kBucketKeys},
    {"bucket.num", kBucketCounts},
};
constexpr OptionPrefix kFlussPrefixes[] = {{"properties.client."}, {"properties.table."}};

constexpr Option kHudiSink[] = {
    {"path", kText, k3_6_0, kRequired},
    {"hoodie.table.type"},
    {"index.type", kChoice, k3_6_0, kOptional, "BUCKET"},
};

constexpr ConnectorOptions kKnownSinks[] = {
    {.type = "doris", .options = kDorisSink, .prefixes = kDorisPrefixes},
    {.type = "starrocks", .options = kStarRocksSink, .prefixes = kStarRocksPrefixes},
    {.type = "kafka", .since = k3_1_0, .options = kKafkaSink, .prefixes = kKafkaPrefixes},
    {.type = "paimon",
     .since = k3_1_0,
     .options = kPaimonSink,
     .prefixes = kLakePrefixes,
     .hashes_rows_itself = true},
    {.type = "elasticsearch", .since = k3_2_0, .options = kElasticsearchSink},
    {.type = "maxcompute",
     .since = k3_3_0,
     .options = kMaxComputeSink,
     .validates_since = std::nullopt,
     .hashes_rows_itself = true},
    {.type = "oceanbase",
     .since = k3_3_0,
     .options = kOceanBaseSink,
     .validates_since = std::nullopt},
    {.type = "iceberg", .since = k3_4_0, .options = kIcebergSink, .prefixes = kIcebergPrefixes},
    {.type = "fluss",
     .since = k3_5_0,
     .options = kFlussSink,
     .prefixes = kFlussPrefixes,
     .hashes_rows_itself = true},
    {.type = "hudi", .since = k3_6_0, .options = kHudiSink, .prefixes = kLakePrefixes},
    {.type = "values", .options = kValuesOptions},
};

}  // namespace

std::span<const ConnectorOptions> known_sinks() { return kKnownSinks; }

}  // namespace route_router::connectors

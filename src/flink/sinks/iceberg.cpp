// The Iceberg sink (IcebergDataSinkFactory, IcebergMetadataApplier).
#include "base/text.h"
#include "flink/connectors/sinks.h"

namespace route_router::connectors::iceberg {
namespace {

using enum KeptKey::Content;
using enum Syntax;

constexpr Option kOptions[] = {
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
constexpr OptionPrefix kPrefixes[] = {
    {"table.properties."}, {"catalog.properties."}, {"hadoop.conf.", "3.7"}};
constexpr KeptKey kKept[] = {{"catalog.properties.uri", kServers},
                             {"catalog.properties.warehouse", kDirectory}};

bool catalog_can_rename(const Connector& sink) {
  const std::string_view catalog = sink.option(kCatalogTypeKey);
  return equal_ignoring_case(catalog, "hive") || equal_ignoring_case(catalog, "glue");
}

constexpr SinkTraits kTraits = {
    .factory = {.type = "iceberg",
                .since = "3.4",
                .options = kOptions,
                .prefixes = kPrefixes,
                .kept = kKept},
    .product = "Iceberg",
    .naming = SinkTraits::Naming::kExactlyTwo,
    .statements = {.syntax = sqltext::Syntax::kCalcite,
                   .rename = SinkStatementForms::Rename::kQualified,
                   .can_rename = catalog_can_rename},
    .partition_key = SinkTraits::PartitionKey::kTrimmed,
    .unchecked =
        "The Iceberg catalog's naming rules were not checked. Renames are offered only "
        "where catalog.properties.type is hive or glue.",
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::iceberg

// The Iceberg sink (IcebergDataSinkFactory, IcebergMetadataApplier).
#include "base/text.h"
#include "flink/connectors/sinks.h"

namespace route_router::connectors::iceberg {
namespace {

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

// IcebergTypeUtils, and Iceberg's Schema.validateIdentifierField
constexpr TypeLimit kTypeLimits[] = {
    {.root = Root::kNested},
    {.root = Root::kTimestampTz,
     .harm = Harm::kSpoilsData,
     .problem = "misreads the values of a {}"},
    {.root = Root::kTinyInt,
     .mended_in = "3.5",
     .harm = Harm::kSpoilsData,
     .problem = "makes a boolean of a {}",
     .cast = "INT"},
    {.root = Root::kTinyInt,
     .only_if_signed = true,
     .mended_in = "3.6",
     .harm = Harm::kSpoilsData,
     .problem = "misreads a negative {}",
     .cast = "INT"},
    {.root = Root::kSmallInt,
     .only_if_signed = true,
     .mended_in = "3.6",
     .harm = Harm::kSpoilsData,
     .problem = "misreads a negative {}",
     .cast = "INT"},
    refused_as_key(Root::kFloat),
    refused_as_key(Root::kDouble),
};

std::string type_of(const ArrivingColumn& column, const SinkSetup& sink) {
  const schema::Type& type = column.type;
  if (type.root == Root::kTinyInt && sink.release < "3.5") return "boolean";
  if (type.is_integer()) return type.root == Root::kBigInt ? "long" : "int";
  if (type.is_text()) return "string";
  if (type.is_binary()) return "binary";
  if (type.is_timestamp()) return type.root == Root::kTimestamp ? "timestamp" : "timestamptz";
  return type.root == Root::kTime ? "time" : ascii_lower(name_of(type));
}

constexpr RefusedChange kRefusedChanges[] = {
    {.change = "truncate.table", .is_tolerable = true},
    {.change = "drop.table", .is_tolerable = true},
};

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
    .keyless_loss = "adds a row for each update and each delete",
    .type_limits = kTypeLimits,
    .refuses_nullable_key = true,
    .type_of = type_of,
    .obeys_change_lists = true,
    .refused_changes = kRefusedChanges,
    .unchecked =
        "The Iceberg catalog's naming rules were not checked. Renames are offered only "
        "where catalog.properties.type is hive or glue.",
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::iceberg

#include "flink/connectors/sink_traits.h"

namespace route_router::connectors {
namespace {

using enum SinkTraits::Naming;
using enum SinkTraits::Rename;

constexpr NameRule kDorisName = {
    .max_chars = 64, .only = "_-", .non_ascii = true, .never_first = "0123456789_-"};
constexpr NameRule kFlussName = {.max_chars = 200, .only = "_-", .never_prefix = "__"};

constexpr SinkTraits kSinks[] = {
    {.type = "",
     .rename = kPostgres,
     .unchecked = "The rules name no sink type, so no sink's naming rules were checked, and "
                  "statements are in PostgreSQL's dialect."},
    {.type = "doris",
     .product = "Doris",
     .naming = kLastTwo,
     .database = kDorisName,
     .table = {.max_chars = 64},
     .table_on_older_servers = kDorisName,
     .rename = kBare,
     .unchecked = "The Doris server's version and settings were not read. They decide on hyphens, "
                  "on letters outside ASCII and on the longest table name, taken to be 64."},
    {.type = "starrocks",
     .product = "StarRocks",
     .naming = kLastTwo,
     .database = {.max_chars = 256,
                  .only = "_-~!@#$%^&<>=+",
                  .never_first = "0123456789-~!@#$%^&<>=+",
                  .no_second_underscore = true},
     .table = {.max_chars = 1024},
     .rename = kBare,
     .unchecked =
         "The StarRocks server's version was not read; an older one may accept fewer names."},
    {.type = "paimon",
     .product = "Paimon",
     .naming = kLastTwo,
     .table = {.never = "$"},
     .refuses_namespace_since = "3.2",
     .hive_takes_upper_case_since = "3.4",
     .rename = kQualified,
     .unchecked = "Paimon's catalog and file system were not checked. On an object store a rename "
                  "is not atomic, and a failed one can leave the files half moved."},
    {.type = "kafka",
     .product = "Kafka",
     .naming = kTopic,
     .table = {.max_chars = 249, .only = "._-"},
     .unchecked =
         "The topics that Kafka already has were not read, and a topic cannot be renamed."},
    {.type = "iceberg",
     .product = "Iceberg",
     .naming = kExactlyTwo,
     .rename = kByCatalog,
     .unchecked = "The Iceberg catalog's naming rules were not checked. Renames are offered only "
                  "where catalog.properties.type is hive or glue."},
    {.type = "hudi",
     .product = "Hudi",
     .naming = kLastTwo,
     .unchecked = "Hudi's naming rules were not checked. No rename is offered, because Flink CDC "
                  "finds a Hudi table by its path, which a rename is not known to change."},
    {.type = "fluss",
     .product = "Fluss",
     .naming = kLastTwo,
     .database = kFlussName,
     .table = kFlussName,
     .unchecked = "Whether Fluss can rename a table is not confirmed, so no rename is offered."},
    {.type = "oceanbase",
     .product = "OceanBase",
     .naming = kLastTwo,
     .database = {.max_bytes = 128},
     .table = {.max_chars = 64},
     .rename = kRenameTable,
     .unchecked = "OceanBase is taken to run in MySQL mode, and only the length of names was "
                  "checked."},
    {.type = "maxcompute",
     .product = "MaxCompute",
     .naming = kNamespaceAndTable,
     .table = {.max_bytes = 128, .only = "_", .never_first = "0123456789_"},
     .unchecked =
         "The MaxCompute project is taken to have schemas; without them, all tables of one "
         "name collide. Renaming is not confirmed, so no rename is offered."},
    {.type = "elasticsearch",
     .product = "Elasticsearch",
     .table =
         {.max_bytes = 255, .never = "\\/*?\"<>|,#: ", .never_first = "_-+", .lower_case = true},
     .unchecked = "Sharding suffixes of Elasticsearch indices were not considered, and an index "
                  "cannot be renamed."},
};

constexpr SinkTraits kUnknownSink = {
    .type = "",
    .unchecked =
        "The sink's type is not a known one, so its naming rules were not checked and no "
        "rename is offered."};

}  // namespace

const SinkTraits& traits_of(std::string_view type) {
  for (const SinkTraits& traits : kSinks) {
    if (traits.type == type) return traits;
  }
  return kUnknownSink;
}

const SinkTraits& traits_of(const std::optional<Connector>& sink) {
  return traits_of(sink ? std::string_view(sink->type) : "");
}

}  // namespace route_router::connectors

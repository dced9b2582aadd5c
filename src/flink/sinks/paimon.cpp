// The Paimon sink (PaimonDataSinkFactory, PaimonMetadataApplier).
#include "base/text.h"
#include "flink/connectors/sinks.h"

namespace route_router::connectors::paimon {
namespace {

using enum KeptKey::Content;
using enum Presence;
using enum Syntax;

constexpr Option kOptions[] = {
    {"catalog.properties.metastore"},
    {"catalog.properties.metastore", kText, "3.2", kRequired},
    {"catalog.properties.uri"},
    {"catalog.properties.warehouse"},
    {"commit.user"},
    {"commit.user-prefix", kText, "3.6"},
    {"partition.key", kTablePairs},
};
constexpr OptionPrefix kPrefixes[] = {{"table.properties."}, {"catalog.properties."}};
constexpr KeptKey kKept[] = {{"catalog.properties.uri", kServers},
                             {"catalog.properties.warehouse", kDirectory},
                             {"catalog.properties.metastore"},
                             {"catalog.properties.case-sensitive"},
                             {"catalog.properties.allow-upper-case"}};

std::string_view where_names_are_lower_case(const Connector& sink, Release release) {
  const bool refuses =
      release < "3.4" && equal_ignoring_case(sink.option("catalog.properties.metastore"), "hive") &&
      !equal_ignoring_case(sink.option("catalog.properties.allow-upper-case"), "true");
  return refuses ? "in a Hive metastore on this version" : "";
}

constexpr SinkTraits kTraits = {
    .factory = {.type = "paimon",
                .since = "3.1",
                .options = kOptions,
                .prefixes = kPrefixes,
                .kept = kKept,
                .hashes_rows_itself = true},
    .product = "Paimon",
    .naming = SinkTraits::Naming::kLastTwo,
    .table = {.never = "$"},
    .refuses_namespace_since = "3.2",
    .where_names_are_lower_case = where_names_are_lower_case,
    .statements = {.syntax = sqltext::Syntax::kCalcite,
                   .rename = SinkStatementForms::Rename::kQualified},
    .partition_key = SinkTraits::PartitionKey::kAsWritten,
    .unchecked =
        "Paimon's catalog and file system were not checked. On an object store a rename "
        "is not atomic, and a failed one can leave the files half moved.",
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::paimon

// The Paimon sink (PaimonDataSinkFactory, PaimonMetadataApplier).
#include "base/text.h"
#include "flink/connectors/sinks.h"

namespace route_router::connectors::paimon {
namespace {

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

// PaimonWriterHelper, and Paimon's LogicalTypeToDataType and SchemaValidation
constexpr TypeLimit kTypeLimits[] = {
    {.root = Root::kTimestampTz},
    {.root = Root::kNested, .only_in_key = true, .problem = "refuses {} in a key"},
    {.root = Root::kNested, .mended_in = "3.3"},
};

std::string type_of(const ArrivingColumn& column, const SinkSetup& /*sink*/) {
  if (column.type.root != Root::kTimestampLtz) return name_of(column.type);
  return fmt::format("TIMESTAMP({}) WITH LOCAL TIME ZONE", column.type.size);
}

// Paimon's SpecialFields
void judge_column(const ArrivingColumn& column, const SinkSetup& sink,
                  std::vector<ColumnFault>& faults) {
  const std::string_view name = column.name;
  if (name.starts_with("_KEY_") || name == "_SEQUENCE_NUMBER" || name == "_VALUE_KIND" ||
      (sink.release >= "3.4" && (name == "_LEVEL" || name == "rowkind")) ||
      (sink.release >= "3.6" && name == "_ROW_ID")) {
    faults.push_back({.cause = ColumnFault::Cause::kName,
                      .subject = "reserved",
                      .problem = "reserves this name for a column of its own"});
  }
}

constexpr RefusedChange kRefusedChanges[] = {
    {.change = "truncate.table",
     .until = "3.6",
     .unless_false = "table.properties.deletion-vectors.enabled"},
};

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
    .statements =
        {.syntax = sqltext::Syntax::kCalcite,
         .rename = SinkStatementForms::Rename::kQualified,
         .rename_caution =
             "Unless its catalog is a REST one, Paimon renames a table by moving its files. "
             "On an object store such as S3 an interruption can leave only some of them "
             "moved, so copy the tables' folders first."},
    .partition_key = SinkTraits::PartitionKey::kAsWritten,
    .partitions_join_key_since = "3.2.1",
    .keyless_loss = "adds a row for each update, and stops at the first delete",
    .type_limits = kTypeLimits,
    .judge_column = judge_column,
    .type_of = type_of,
    .obeys_change_lists = true,
    .drops_tables = true,
    .refused_changes = kRefusedChanges,
    .unchecked =
        "Paimon's catalog and file system were not checked. On an object store a rename "
        "is not atomic, and a failed one can leave the files half moved.",
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::paimon

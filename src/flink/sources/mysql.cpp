// The MySQL source (MySqlDataSourceFactory).
#include "flink/connectors/sources.h"
#include "flink/sources/database.h"

namespace route_router::connectors::mysql {
namespace {

using enum KeptKey::Content;
using enum OptionPair::Kind;
using enum Presence;
using enum Syntax;

using schema::Root;
using schema::Type;
using schema::TypeOptions;
using schema::TypeRow;
using schema::TypeText;

constexpr Option kOptions[] = {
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
constexpr OptionPair kPairs[] = {
    {"scan.binlog.newly-added-table.enabled", "true", kExcludes, "scan.newly-added-table.enabled"},
    {"scan.startup.mode", "timestamp", kNeeds, "scan.startup.timestamp-millis"},
    {"scan.startup.mode", "specific-offset", kNeeds,
     "scan.startup.specific-offset.file scan.startup.specific-offset.gtid-set"},
    {"scan.startup.mode", "specific-offset", kNeeds,
     "scan.startup.specific-offset.pos scan.startup.specific-offset.gtid-set"},
};
constexpr KeptKey kKept[] = {{"hostname", kOtherAddress},
                             {"jdbc.properties.tinyInt1isBit"},
                             {"debezium.bigint.unsigned.handling.mode"}};

constexpr std::string_view kSystemDatabases[] = {"information_schema", "mysql",
                                                 "performance_schema", "sys"};

// MySqlTypeUtils
Type type_of(std::string_view spelled, const TypeOptions& options) {
  using enum Root;
  constexpr TypeRow kRows[] = {
      {"int,integer", kInt},
      {"bigint", kBigInt},
      {"varchar,character varying,nvarchar", kVarChar, schema::kUnboundedLength},
      {"datetime", kTimestamp, 0},
      {"decimal,numeric,fixed,dec", kDecimal, 10},
      {"tinyint", kTinyInt},
      {"timestamp", kTimestampLtz, 0},
      {"char,character,nchar", kChar, 1},
      {"text,tinytext,mediumtext,longtext,long,long varchar,json,enum", kVarChar},
      {"smallint", kSmallInt},
      {"bool,boolean", kBoolean},
      {"float", kFloat},
      {"double,double precision,real", kDouble},
      {"date", kDate},
      {"time", kTime, 0},
      {"binary", kBinary, 1},
      {"varbinary", kVarBinary, 1},
      {"blob,tinyblob,mediumblob,longblob", kVarBinary},
      {"geometry,point,linestring,polygon,geometrycollection,geomcollection,multipoint,"
       "multipolygon,multilinestring",
       kVarChar},
  };
  const TypeText text(spelled);
  if (text.is("mediumint,year")) return {kInt};
  if (text.is("set")) return schema::nested_type("ARRAY<STRING>");
  if (text.is("bit")) {
    const int bits = text.number(0, 1);
    return bits <= 1 ? Type{kBoolean} : Type{kBinary, (bits - 1) / 8 + 1};
  }
  Type type = look_up_type(text, kRows);
  if (text.is("serial") || (type.root == kBigInt && text.is_unsigned)) return {kDecimal, 20};
  if (type.is_integer() && text.is_unsigned) {
    return {static_cast<Root>(static_cast<int>(type.root) + 1)};
  }
  if (type.root == kTinyInt && text.number(0, 0) == 1 && options.tinyint_is_boolean) {
    return {kBoolean};
  }
  if (type.root == kFloat && !text.numbers.empty() && options.release >= "3.2.1") {
    return {kDouble};
  }
  if (type.root == kDecimal && !is_valid_decimal(type)) return schema::string_type();
  return type.root == kVarChar && type.size == 0 ? schema::string_type() : type;
}

constexpr SourceTraits kTraits = {
    .factory = {.type = "mysql",
                .options = kOptions,
                .shared_options = kDatabaseOptions,
                .prefixes = kDatabasePrefixes,
                .pairs = kPairs,
                .kept = kKept,
                .is_batch_only_as_snapshot = true},
    .default_port = "3306",
    .ids = SourceTraits::Ids::kDatabaseTable,
    .keeps_ids_since = "3.5",
    .own_flag = kBinlogTablesKey,
    .excludes_from_binlog_since = "3.4",
    .hidden_databases = kSystemDatabases,
    .splits_snapshot_by_key = true,
    .dialect = schema::Dialect::kMySql,
    .type_of = type_of,
    .server = {.checks_row_value_options_since = "3.1", .does_without_master_status_since = "3.6"},
};

const Registration kRegistration(kTraits);

}  // namespace
}  // namespace route_router::connectors::mysql
